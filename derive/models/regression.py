from derive.bayes import InverseGamma, Model, Normal, matrix, natural, positive, spd, vector

model = Model("Linear regression with unknown variance")
n, p = natural("n, p")
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a_0, b_0")))
beta = model.draw(r"\beta", Normal(vector("m_0", p), sigma2 * spd("V_0", p)))
model.observe("y", Normal(matrix("X", n, p) * beta, sigma2))
