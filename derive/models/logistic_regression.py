from derive.bayes import Bernoulli, Model, Normal, natural, plate, spd, vector
from derive.terms import logistic

model = Model("Logistic regression")
p, i = natural("p"), plate("i", natural("n"))
beta = model.draw(r"\beta", Normal(vector("m_0", p), spd("V_0", p)))
model.observe("y", Bernoulli(logistic(vector("x", p, over=i)[i].T * beta)), over=i)
