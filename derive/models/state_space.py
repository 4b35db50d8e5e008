from derive.bayes import Model, Normal, matrix, natural, plate, spd, vector

model = Model("A linear Gaussian state space model")
T, d, p = natural("T, d, p")
t, later = plate("t", T), plate("t", T, first=2)
x = vector("x", d, over=t)
model.draw(x[1], Normal(vector("m_0", d), spd("V_0", d)))
model.draw(x[later], Normal(matrix("F", d, d) * x[later - 1], spd("Q", d)))
model.observe("y", Normal(matrix("H", p, d) * x[t], spd("R", p)), over=t)
