from derive.bayes import Model, Normal, natural, spd, vector

model = Model("One reading of a vector")
d = natural("d")
Lambda0, Lambda = spd(r"\Lambda_0, \Lambda", d)
names = {"mean": r"\mu_1", "precision": r"\Lambda_1"}
x = model.draw("x", Normal(vector(r"\mu_0", d), precision=Lambda0), names=names)
y = model.observe("y", Normal(x, precision=Lambda))
model.show(model.posterior, lambda: model.posterior(x, y, given=()), alone=True)
