from derive.bayes import InverseGamma, Model, Normal, natural, plate, positive, real

model = Model("A random walk that is seen through noise")
T = natural("T")
t, later = plate("t", T), plate("t", T, first=2)
q = model.draw("q", InverseGamma(*positive("a_q, b_q")))
r = model.draw("r", InverseGamma(*positive("a_r, b_r")))
x = real("x", over=t)
model.draw(x[1], Normal(real("m_0"), positive("v_0")))
model.draw(x[later], Normal(x[later - 1], q))
model.observe("y", Normal(x[t], r), over=t)
