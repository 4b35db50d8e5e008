from derive.bayes import InverseGamma, Model, Weibull, natural, plate, positive

model = Model("Weibull lifetimes of known shape")
k = positive("k")
theta = model.draw(r"\theta", InverseGamma(*positive("a, b")))
model.observe("y", Weibull(k, theta ** (1 / k)), over=plate("i", natural("n")))
