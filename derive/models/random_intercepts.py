from derive.bayes import InverseGamma, Model, Normal, natural, plate, positive, spd, vector

model = Model("Regression with an intercept for each group")
p, i, j = natural("p"), plate("i", natural("n")), plate("j", natural("J"))
x, g = vector("x", p, over=i), natural("g", over=i)
beta = model.draw(r"\beta", Normal(vector("m_0", p), spd("V_0", p)))
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
tau2 = model.draw(r"\tau^2", InverseGamma(*positive("c, d")))
u = model.draw("u", Normal(0, tau2), over=j)
model.observe("y", Normal(x[i].T * beta + u[g[i]], sigma2), over=i)
