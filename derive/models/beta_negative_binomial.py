from derive.bayes import Beta, Model, NegativeBinomial, natural, plate, positive

model = Model("Failures before a known number of successes")
theta = model.draw(r"\theta", Beta(*positive("a, b")))
model.observe("y", NegativeBinomial(positive("r"), theta), over=plate("i", natural("n")))
