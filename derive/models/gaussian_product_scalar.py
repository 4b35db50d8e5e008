"""The product of two Gaussian densities in a scalar x, the second read as a likelihood."""

from derive.bayes import Model, Normal, positive, real

model = Model("The product of two scalar Gaussian densities", "gaussian-product-scalar")
mu1 = real(r"\mu_1")
Lambda1, Lambda2 = positive(r"\Lambda_1, \Lambda_2")
NAMES = {"mean": r"\mu", "precision": r"\Lambda"}
x = model.draw("x", Normal(mu1, precision=Lambda1), names=NAMES)
mu2 = model.observe(r"\mu_2", Normal(x, precision=Lambda2))
model.show(model.posterior, lambda: model.posterior(x, mu2, given=()), model.evidence, alone=True)
