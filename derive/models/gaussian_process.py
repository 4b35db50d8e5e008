from derive.bayes import Model, Normal, natural, positive, spd, vector

model = Model("Gaussian process regression, at the observed inputs")
n = natural("n")
f = model.draw("f", Normal(vector("m", n), spd("K", n)))
model.observe("y", Normal(f, positive(r"\sigma^2")))
