from derive.bayes import (
    InverseGamma,
    Model,
    Normal,
    StudentT,
    natural,
    plate,
    positive,
    spd,
    vector,
)

model = Model("Regression with Student's t errors")
p, i = natural("p"), plate("i", natural("n"))
beta = model.draw(r"\beta", Normal(vector("m_0", p), spd("V_0", p)))
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
model.observe("y", StudentT(positive(r"\nu"), vector("x", p, over=i)[i].T * beta, sigma2), over=i)
