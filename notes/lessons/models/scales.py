from derive.bayes import Model, Normal, positive, real

model = Model("One reading of a weight")
Lambda0, Lambda = positive(r"\Lambda_0, \Lambda")
names = {"mean": r"\mu_1", "precision": r"\Lambda_1"}
x = model.draw("x", Normal(real(r"\mu_0"), precision=Lambda0), names=names)
y = model.observe("y", Normal(x, precision=Lambda))
model.show(model.posterior, lambda: model.posterior(x, y, given=()), alone=True)
