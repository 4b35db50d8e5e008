"""The state before the measurement is N(m₀, P₀)."""

from derive.bayes import Model, Normal, matrix, natural, spd, vector

model = Model("The Kalman filter's update of a state by one measurement")
d, k = natural("d, k")
x = model.draw("x", Normal(vector("m_0", d), spd("P_0", d)), names={"gain": "K"})
y = model.observe("y", Normal(matrix("H", k, d) * x, spd("R", k)))
model.show(model.posterior, lambda: model.posterior(y, given=()), model.evidence, alone=True)
