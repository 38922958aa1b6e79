// Draw a card. Discard a card, and gain combat equal to its cost.
draw(1);
for card in discard(1) {
    gain_resource("combat", card.cost);
}
