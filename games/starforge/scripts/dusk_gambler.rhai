// Up to twice: If you have more than 2 authority, you may pay 2 of it to draw a card.
for wager in 0..2 {
    if me.authority <= 2 || !confirm("Pay 2 authority to draw a card?") {
        break;
    }
    deal_damage(2, me);
    draw(1);
}
