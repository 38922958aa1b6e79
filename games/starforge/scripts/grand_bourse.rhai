// Three times, gain your choice of 1 trade, 1 combat or 1 authority.
for share in 0..3 {
    switch choose_option(["trade", "combat", "authority"], "Gain 1 of which?") {
        "trade" => gain_resource("trade", 1),
        "combat" => gain_resource("combat", 1),
        "authority" => heal(1),
    }
}
