// Gain 3 combat for each different faction among the cards you have in play.
let factions = [];
for card in in_play {
    for faction in card.faction {
        if faction !in factions {
            factions.push(faction);
        }
    }
}
gain_resource("combat", 3 * factions.len());
