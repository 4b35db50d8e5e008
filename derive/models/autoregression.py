from derive.bayes import InverseGamma, Model, Normal, natural, plate, positive, real

model = Model("An autoregression, given its first value")
T = natural("T")
y, t = real("y", over=plate("t", T)), plate("t", T, first=2)
sigma2 = model.draw(r"\sigma^2", InverseGamma(*positive("a, b")))
c, phi = (model.draw(name, Normal(0, positive("v"))) for name in ("c", r"\phi"))
model.observe(y[t], Normal(c + phi * y[t - 1], sigma2))
