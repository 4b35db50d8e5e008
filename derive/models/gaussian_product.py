"""The product of two Gaussian densities in x.

A Gaussian is symmetric in its point and its mean, so the second factor is the likelihood of an
observed μ₂. The product is then the posterior, and its normalising constant the evidence.
"""

from derive.bayes import Model, Normal, natural, spd, vector
from derive.models.gaussian_product_scalar import model as scalar

model = Model("The product of two Gaussian densities")
d = natural("d")
mu1 = vector(r"\mu_1", d)
Lambda1, Lambda2 = spd(r"\Lambda_1, \Lambda_2", d)
NAMES = {"mean": r"\mu", "precision": r"\Lambda"}
x = model.draw("x", Normal(mu1, precision=Lambda1), names=NAMES)
mu2 = model.observe(r"\mu_2", Normal(x, precision=Lambda2))
model.show(
    model.posterior, lambda: model.posterior(x, mu2, given=()), model.evidence, scalar, alone=True
)
