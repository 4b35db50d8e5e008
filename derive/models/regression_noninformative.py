from derive.bayes import Model, Normal, matrix, natural, positive, vector

model = Model("Linear regression under the noninformative prior, which gives least squares")
n, p = natural("n, p")
beta, sigma2 = vector(r"\beta", p), positive(r"\sigma^2")
model.improper(1 / sigma2, sigma2, beta)
model.observe("y", Normal(matrix("X", n, p) * beta, sigma2))
