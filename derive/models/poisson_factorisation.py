from derive.bayes import Gamma, Model, Poisson, natural, plate, positive
from derive.terms import Sum

model = Model("Poisson factorisation")
i, j, k = plate("i", natural("n")), plate("j", natural("m")), plate("k", natural("K"))
theta = model.draw(r"\theta", Gamma(*positive("a, b")), over=(i, k))
phi = model.draw(r"\phi", Gamma(*positive("c, d")), over=(j, k))
model.observe("y", Poisson(Sum(theta[i, k] * phi[j, k], k)), over=(i, j))
