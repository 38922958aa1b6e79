// Up to three times: Scrap a card from your hand or discard pile, and gain combat equal to its cost plus 1.
for batch in 0..3 {
    let card = choose_optional(hand + discard, "Scrap a card for combat, or none to stop");
    if card == () {
        break;
    }
    gain_resource("combat", card.cost + 1);
    scrap(card);
}
