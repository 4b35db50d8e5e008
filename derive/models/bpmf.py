"""Bayesian probabilistic matrix factorisation (Salakhutdinov and Mnih, 2008)."""

from functools import partial

from derive.bayes import Model, Normal, Wishart, binary, natural, plate, positive, spd, vector

model = Model("Bayesian probabilistic matrix factorisation, with missing ratings")
N, M, d = natural("N, M, d")
i, j = plate("i", N), plate("j", M)
mu0, W0 = vector(r"\mu_0", d), spd("W_0", d)
beta0, nu0, alpha = positive(r"\beta_0, \nu_0, \alpha")
seen = binary("I", over=(i, j))

factors, blocks = [], []
for side, index in (("U", i), ("V", j)):
    names = {"df": rf"\nu_{side}", "scale": f"W_{side}"}
    Lambda = model.draw(rf"\Lambda_{side}", Wishart(nu0, W0), names=names)
    names = {"mean": f"m_{side}", "precision": rf"\beta_{side}"}
    mu = model.draw(rf"\mu_{side}", Normal(mu0, precision=beta0 * Lambda), names=names)
    names = {"precision": f"P_{index.name}"}
    factors.append(model.draw(side, Normal(mu, precision=Lambda), over=index, names=names))
    blocks.append((Lambda, mu))

U, V = factors
model.observe("R", Normal(U[i].T * V[j], precision=alpha), over=(i, j), where=seen[i, j])
model.show(*(partial(model.conditional, *block) for block in ([U], [V], *blocks)), alone=True)
