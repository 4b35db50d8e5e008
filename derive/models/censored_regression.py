from derive.bayes import (
    InverseGamma,
    LeftCensored,
    Model,
    Normal,
    natural,
    plate,
    positive,
    real,
    spd,
    vector,
)

model = Model("Regression that is censored from below (the tobit)")
p, i = natural("p"), plate("i", natural("n"))
beta = model.draw(r"\beta", Normal(vector("m_0", p), spd("V_0", p)))
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
model.observe("y", LeftCensored(vector("x", p, over=i)[i].T * beta, sigma2, real("c")), over=i)
