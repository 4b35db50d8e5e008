from derive.bayes import Model, Normal, matrix, natural, positive, vector
from derive.terms import identity

model = Model("The latent coordinates of probabilistic PCA")
d, k = natural("d, k")
z = model.draw("z", Normal(0, identity(k)))
x = model.observe("x", Normal(matrix("W", d, k) * z + vector(r"\mu", d), positive(r"\sigma^2")))
model.show(model.posterior, lambda: model.posterior(x, given=()), model.evidence, alone=True)
