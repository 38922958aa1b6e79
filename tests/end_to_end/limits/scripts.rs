use super::*;

/// The script fails at its last line, or says that it cannot tell where.
#[track_caller]
fn stops(code: &str, words: &str) {
    let desk = desk_with(with(
        doing(json!({ "do": "script", "file": "a.rhai" })),
        "defs",
        json!({ "huge": "let all = 0..100000; all.map(all)", "slow": "(0..3000000).len" }),
    ));
    desk.write("a.rhai", format!("let many = []; many.pad(9000, 0);\n{code}"));
    let error = only_error(&capped(&desk, &["run", "."]), "script-error", words);
    assert!(error["file"] == "./a.rhai" && error["line"] == 2, "{error}");
}

#[test]
fn operations_count_inside_callbacks_too() {
    stops("loop {}", "too many steps");
    stops("many.map(|n| { for i in 0..30000 {} });", "too many steps");
    stops("many.sort(|a, b| { loop {} });", "too many steps");
    stops("loop { slow; }", "too many steps");
    stops("fn deeper(n) { deeper(n) } deeper(1);", "16 deep");
    stops("loop { increment_tracker(`gold`, 0); }", "500 calls");
}

#[test]
fn values_have_a_size() {
    stops("let text = `x`; loop { text += text; }", "10000 bytes");
    stops("let text = `x`; text.pad(9000000000, `y`);", "10000 bytes");
    stops("let text = `x`; text.pad(9000, `x`); text.replace(`x`, text + ``);", "10000 bytes");
    stops("many + many;", "10000 members");
    stops("many.pad(9000000000, 1);", "10000 members");
    stops("huge;", "10000 members");
    stops("let nest = []; loop { nest = [nest]; }", "16 deep");
}

#[test]
fn data_has_a_total() {
    stops("let all = #{}; for n in 0..100000 { all[`${n}`] = many; }", "64 MB");
    stops("many.map(|n| { let more = []; more.pad(9000, 0); more });", "64 MB");
    stops(&format!("many.map(|n| `{}`.to_chars());", "x".repeat(9000)), "64 MB");
    stops("loop { let copy = many; }", "64 MB");
}

#[test]
fn arithmetic_is_checked() {
    stops("1 / many[0];", "division by zero");
    stops("9223372036854775807 + many.len;", "overflow");
    stops("set_tracker(`gold`, 2 ** 54);", "past 2^53");
}

#[test]
fn the_functions_that_pay_give_what_rhais_do() {
    let code = [
        "let text = `a-b-c`; text.pad(8, `xy`); text.pad(9, '!'); text.pad(20, ``); text.replace('b', `BB`);",
        "let list = [1]; list.pad(3, 0); list.pad(-1, 0);",
        "print(`${text} ${list} ${text.split('-')} ${text.split_rev(`-`, 2)} ${`d e`.split()} ${`fg`.to_chars()}`);",
    ];
    let expected = r#"a-BB-cxyx! [1, 0, 0] ["a", "BB", "cxyx!"] ["cxyx!", "a-BB"] ["d", "e"] [f, g]"#;
    desk_with(doing(json!({ "do": "script", "code": code }))).run(&["run", "."]).exits(0).prints(expected);
}
