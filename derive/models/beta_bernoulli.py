from derive.bayes import Bernoulli, Beta, Model, natural, plate, positive

model = Model("Coin flips with an unknown probability")
theta = model.draw(r"\theta", Beta(*positive("a, b")))
model.observe("y", Bernoulli(theta), over=plate("i", natural("n")))
