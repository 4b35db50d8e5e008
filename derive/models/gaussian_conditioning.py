"""A joint normal, written out in the blocks of its precision matrix."""

from derive.bayes import Model, matrix, natural, spd, vector
from derive.terms import exp

model = Model("One part of a normal vector given the other")
p, q = natural("p, q")
x, mu_x, A = vector("x", p), vector(r"\mu_x", p), spd("A", p)
y, mu_y, C = vector("y", q), vector(r"\mu_y", q), spd("C", q)
u, v = x - mu_x, y - mu_y
model.improper(exp(-(u.T * A * u + 2 * (u.T * matrix("B", p, q) * v) + v.T * C * v) / 2), x, y)
model.show(lambda: model.conditional(x), lambda: model.marginal(y), alone=True)
