from derive.bayes import Exponential, Gamma, Model, natural, plate, positive

model = Model("Waiting times with an unknown rate")
rate = model.draw(r"\lambda", Gamma(*positive("a, b")))
model.observe("y", Exponential(rate), over=plate("i", natural("n")))
