from derive.bayes import (
    Categorical,
    Dirichlet,
    Gamma,
    Model,
    Poisson,
    natural,
    plate,
    positive,
    vector,
)

model = Model("A hidden Markov model of counts")
T, K = natural("T, K")
t, later, k = plate("t", T), plate("t", T, first=2), plate("k", K)
rate = model.draw(r"\lambda", Gamma(*positive("a, b")), over=k)
A = model.draw("A", Dirichlet(vector(r"\alpha", K, "positive")), over=k)
z = natural("z", over=t)
model.draw(z[1], Categorical(vector("w", K, "simplex")))
model.draw(z[later], Categorical(A[z[later - 1]]))
model.observe("y", Poisson(rate[z[t]]), over=t)
