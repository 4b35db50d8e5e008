from derive.bayes import InverseGamma, Laplace, Model, Normal, matrix, natural, plate, positive
from derive.terms import sqrt

model = Model("The Bayesian lasso")
n, p = natural("n, p")
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
beta = model.draw(r"\beta", Laplace(0, sqrt(sigma2) / positive(r"\lambda")), over=plate("j", p))
model.observe("y", Normal(matrix("X", n, p) * beta, sigma2))
