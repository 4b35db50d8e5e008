from derive.bayes import Gamma, Model, natural, plate, positive

model = Model("Gamma data of known shape and unknown rate")
rate = model.draw(r"\lambda", Gamma(*positive("a, b")))
model.observe("y", Gamma(positive("k"), rate), over=plate("i", natural("n")))
