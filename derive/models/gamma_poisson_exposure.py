from derive.bayes import Gamma, Model, Poisson, natural, plate, positive

model = Model("Counts over unequal exposures")
i = plate("i", natural("n"))
exposure = positive("t", over=i)
rate = model.draw(r"\lambda", Gamma(*positive("a, b")))
model.observe("y", Poisson(exposure[i] * rate), over=i)
