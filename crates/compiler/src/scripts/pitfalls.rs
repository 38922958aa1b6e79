//! What rhai accepts, but would not do as the author means.

use cardwright_engine::script::SWITCHED;
use rhai::{AST, ASTNode, Expr, FnPtr, Position, Stmt};

/// The functions that change the array which they are called on.
const CHANGING: [&str; 20] = [
    "push",
    "append",
    "insert",
    "pad",
    "pop",
    "shift",
    "remove",
    "clear",
    "truncate",
    "chop",
    "reverse",
    "splice",
    "split",
    "dedup",
    "sort",
    "sort_by",
    "sort_desc",
    "drain",
    "retain",
    "set",
];

/// The script's own statements, or one function or closure.
#[derive(Default)]
struct Body {
    name: String,
    declared: Vec<(String, Position)>,
    /// The variables that it reads and has not declared.
    free: Vec<(String, Position)>,
    closures: Vec<(String, Position)>,
}

fn body(name: &str, params: &[&str], ast: &AST) -> Body {
    let declared = params.iter().map(|&param| (param.to_owned(), Position::START)).collect();
    let mut body = Body { name: name.to_owned(), declared, ..Body::default() };
    ast.walk(&mut |path| {
        match path.last() {
            Some(ASTNode::Stmt(Stmt::Var(variable, _, position))) => {
                body.declared.push((variable.0.name.to_string(), *position));
            }
            Some(ASTNode::Stmt(Stmt::For(each, position))) => {
                let names = [&each.0].into_iter().chain(&each.1);
                body.declared.extend(names.map(|variable| (variable.name.to_string(), *position)));
            }
            Some(ASTNode::Expr(Expr::Variable(variable, None, position))) if variable.0.is_none() => {
                body.free.push((variable.1.to_string(), *position));
            }
            Some(ASTNode::Expr(Expr::DynamicConstant(value, position))) => {
                body.closures
                    .extend(value.read_lock::<FnPtr>().map(|closure| (closure.fn_name().to_owned(), *position)));
            }
            _ => {}
        }
        true
    });
    body
}

/// Where a closure or function reads a variable that is declared around it. rhai would give it the game's value of that name.
pub fn outer_variables(ast: &AST) -> Vec<(String, Position)> {
    let mut bodies = vec![body("", &[], &ast.clone_statements_only())];
    bodies.extend(ast.iter_functions().map(|function| {
        // `clone_functions_only_filtered` would keep them all.
        let mut alone = ast.clone_functions_only();
        alone.retain_functions(|_, _, name, count| (name, count) == (function.name, function.params.len()));
        body(function.name, &function.params, &alone)
    }));
    let written_in = |inner: &Body| {
        bodies.iter().find_map(|outer| Some((outer, outer.closures.iter().find(|(name, _)| *name == inner.name)?.1)))
    };
    let mut found = Vec::new();
    for inner in &bodies[1..] {
        let around = std::iter::successors(written_in(inner), |(outer, _)| written_in(outer)).take(bodies.len());
        let mut declared: Vec<&String> = around
            .flat_map(|(outer, here)| outer.declared.iter().filter(move |(_, at)| *at <= here).map(|(name, _)| name))
            .collect();
        if written_in(inner).is_none() {
            declared.extend(bodies[0].declared.iter().map(|(name, _)| name));
        }
        found.extend(inner.free.iter().filter(|(name, _)| declared.contains(&name)).cloned());
    }
    found
}

/// The links of a chain such as `me.hand[0].clear()`, with none for an index.
fn links<'a>(chain: &'a Expr, all: &mut Vec<Option<&'a Expr>>) {
    match chain {
        Expr::Dot(pair, ..) => [&pair.lhs, &pair.rhs].into_iter().for_each(|half| links(half, all)),
        Expr::Index(pair, ..) => {
            links(&pair.lhs, all);
            all.push(None);
        }
        link => all.push(Some(link)),
    }
}

/// The names whose arrays the script changes in place, other than its own variables. It would change only a copy.
pub fn changed_in_place(ast: &AST) -> Vec<(String, Position)> {
    let mut changed = Vec::new();
    let name = |link: &Option<&Expr>| match (*link)? {
        Expr::Variable(variable, None, position) if variable.0.is_none() => Some((variable.1.to_string(), *position)),
        Expr::Property(property, position) => Some((property.2.to_string(), *position)),
        _ => None,
    };
    // `split` changes an array, which it is given a number for, but not a string.
    let changes = |call: &rhai::FnCallExpr| {
        CHANGING.contains(&call.name.as_str())
            && (call.name != "split" || matches!(call.args.last(), Some(Expr::IntegerConstant(..))))
    };
    ast.walk(&mut |path| {
        let mut chain = Vec::new();
        match path.last() {
            Some(ASTNode::Expr(whole @ Expr::Dot(..))) => {
                links(whole, &mut chain);
                let is_changing =
                    |link: &Option<&Expr>| matches!(link, Some(Expr::MethodCall(call, _)) if changes(call));
                changed.extend(chain.windows(2).filter(|pair| is_changing(&pair[1])).filter_map(|pair| name(&pair[0])));
            }
            Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) if changes(call) => {
                call.args.iter().take(1).for_each(|array| links(array, &mut chain));
                changed.extend(chain.last().and_then(name));
            }
            Some(ASTNode::Stmt(Stmt::Assignment(assignment))) => {
                links(&assignment.1.lhs, &mut chain);
                changed.extend(chain.windows(2).filter(|pair| pair[1].is_none()).filter_map(|pair| name(&pair[0])));
            }
            _ => {}
        }
        true
    });
    changed
}

/// The script with the subject of each `switch` checked against the type of its first case, which rhai keeps only as a
/// hash. None if there is nothing to check. Lines stay as they are.
pub fn with_checked_switches(text: &str, ast: &AST) -> Option<String> {
    let mut insertions = Vec::new();
    ast.walk(&mut |path| {
        if let Some(ASTNode::Stmt(Stmt::Switch(switch, _))) = path.last() {
            insertions.extend(checked_switch(text, switch.0.start_position()).into_iter().flatten());
        }
        true
    });
    insertions.sort();
    let mut checked = text.to_owned();
    insertions.iter().rev().for_each(|(offset, words)| checked.insert_str(*offset, words));
    (!insertions.is_empty()).then_some(checked)
}

fn checked_switch(text: &str, subject: Position) -> Option<[(usize, String); 2]> {
    let line: usize = text.split_inclusive('\n').take(subject.line()? - 1).map(str::len).sum();
    let near = line + text[line..].char_indices().nth(subject.position()? - 1)?.0;
    let start = text[..near].rfind("switch")? + "switch".len();
    let (mut depth, mut quote) = (0, None);
    let cases = start
        + text[start..].find(|letter| {
            match (letter, quote) {
                (_, Some(open)) => quote = quote.filter(|_| letter != open),
                ('"' | '`', _) => quote = Some(letter),
                ('(' | '[', _) => depth += 1,
                (')' | ']', _) => depth -= 1,
                _ => return letter == '{' && depth == 0,
            }
            false
        })?;
    let first_case =
        text[cases + 1..].lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("//"))?;
    let like = match first_case.chars().next()? {
        '0'..='9' | '-' => "0",
        '"' | '`' => "\"\"",
        _ => return None,
    };
    Some([(start, format!(" {SWITCHED}({like}, ")), (cases, ") ".to_owned())])
}
