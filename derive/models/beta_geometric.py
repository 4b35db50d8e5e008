from derive.bayes import Beta, Geometric, Model, natural, plate, positive

model = Model("Failures before the first success")
theta = model.draw(r"\theta", Beta(*positive("a, b")))
model.observe("y", Geometric(theta), over=plate("i", natural("n")))
