from derive.bayes import (
    Categorical,
    Dirichlet,
    InverseGamma,
    Model,
    Normal,
    natural,
    plate,
    positive,
    real,
)

model = Model("A mixture of K normals with unknown weights, means and variances")
i, k = plate("i", natural("n")), plate("k", natural("K"))
weights = model.draw("w", Dirichlet(positive(r"\alpha", over=k)))
mu = model.draw(r"\mu", Normal(real("m_0"), positive(r"\tau_0^2")), over=k)
variance = model.draw("v", InverseGamma(*positive("a, b")), over=k)
z = model.draw("z", Categorical(weights), over=i)
model.observe("y", Normal(mu[z[i]], variance[z[i]]), over=i)
