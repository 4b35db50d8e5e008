from derive.bayes import Model, Normal, matrix, natural, positive, spd, vector

model = Model("Linear regression with known variance")
n, p = natural("n, p")
beta = model.draw(r"\beta", Normal(vector("m_0", p), spd("V_0", p)))
model.observe("y", Normal(matrix("X", n, p) * beta, positive(r"\sigma^2")))
