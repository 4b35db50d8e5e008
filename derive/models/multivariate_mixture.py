from derive.bayes import (
    Categorical,
    Dirichlet,
    InverseWishart,
    Model,
    Normal,
    natural,
    plate,
    positive,
    spd,
    vector,
)

model = Model("A mixture of multivariate normals")
d, K = natural("d, K")
i, k = plate("i", natural("n")), plate("k", K)
w = model.draw("w", Dirichlet(vector(r"\alpha", K, "positive")))
Sigma = model.draw(r"\Sigma", InverseWishart(positive(r"\nu_0"), spd(r"\Lambda_0", d)), over=k)
mu = model.draw(r"\mu", Normal(vector(r"\mu_0", d), Sigma[k] / positive(r"\kappa_0")), over=k)
z = model.draw("z", Categorical(w), over=i)
model.observe("y", Normal(mu[z[i]], Sigma[z[i]]), over=i)
