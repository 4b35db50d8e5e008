from derive.bayes import Bernoulli, Model, Normal, matrix, natural, plate, positive, probability
from derive.terms import Sum

model = Model("Regression in which each coefficient may be zero")
n, p = natural("n, p")
i, j, x = plate("i", n), plate("j", p), matrix("X", n, p)
gamma = model.draw(r"\gamma", Bernoulli(probability("w")), over=j)
beta = model.draw(r"\beta", Normal(0, positive(r"\tau^2")), over=j)
model.observe("y", Normal(Sum(x[i, j] * gamma[j] * beta[j], j), positive(r"\sigma^2")), over=i)
