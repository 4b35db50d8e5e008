"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2007)."""

from derive.bayes import Model, Normal, binary, natural, plate, positive
from derive.terms import zeros

model = Model("Probabilistic matrix factorisation, whose MAP is regularised least squares")
N, M, d = natural("N, M, d")
i, j = plate("i", N), plate("j", M)
sigma2, sigma2_U, sigma2_V = positive(r"\sigma^2, \sigma_U^2, \sigma_V^2")
seen = binary("I", over=(i, j))
U = model.draw("U", Normal(zeros(d), sigma2_U), over=i)
V = model.draw("V", Normal(zeros(d), sigma2_V), over=j)
model.observe("R", Normal(U[i].T * V[j], sigma2), over=(i, j), where=seen[i, j])
model.show(model.objective)
