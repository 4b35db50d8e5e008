from derive.bayes import Gamma, Model, Poisson, natural, plate, positive

model = Model("Counts with an unknown rate")
rate = model.draw(r"\lambda", Gamma(*positive("a, b")))
model.observe("y", Poisson(rate), over=plate("i", natural("n")))
