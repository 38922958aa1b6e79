//! The JSON Schema of a game file.
//!
//! Schemars describes the merged definition. One file may say less (it changes an entry of another) and more
//! (`remove`, `append`, notes), so its output is adjusted here, by the same table that steers the merge.

use crate::definition::Definition;
use crate::merge::{Shape, Struct};
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, schema_for};
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

/// The keys that the reader ignores.
const NOTES: &str = r"^(\$schema$|\$comment$|\$ignore_warnings$|x-)";

/// The JSON Schema of a game file, indented and with a final newline.
pub fn json_schema() -> String {
    let (mut root, mut defs) = begin::<Definition>("Cardwright game");
    for &kind in Struct::ALL {
        allow_merging(if kind == Struct::Definition { &mut root } else { &mut defs[format!("{kind:?}")] }, kind);
    }
    root["properties"]["$schema"] = schema_key();
    root["properties"]["$ignore_warnings"] = json!({
        "description": "The codes of warnings not to give. In any other object, it covers only that object.",
        "type": ["string", "array"],
        "items": { "type": "string" },
    });
    finish(root, defs)
}

/// The same for another file that our reader reads, such as a record.
pub fn schema_of<T: JsonSchema>(title: &str) -> String {
    let (mut root, defs) = begin::<T>(title);
    if root.get("properties").is_some() {
        root["properties"]["$schema"] = schema_key();
    }
    finish(root, defs)
}

fn schema_key() -> Value {
    json!({ "description": "Where editors find this schema.", "type": "string" })
}

/// The root, and its `$defs`.
fn begin<T: JsonSchema>(title: &str) -> (Value, Value) {
    let mut root = schema_for!(T).to_value();
    let mut defs = root.as_object_mut().and_then(|root| root.shift_remove("$defs")).unwrap_or_default();
    root["title"] = title.into();
    if defs.get("Verb").is_some() {
        describe_verbs(&mut defs);
    }
    (root, defs)
}

fn finish(mut root: Value, defs: Value) -> String {
    // Without these two extensions, VS Code marks every comment and trailing comma as an error.
    root["allowComments"] = true.into();
    root["allowTrailingCommas"] = true.into();
    root["$defs"] = defs;

    let mut schema = Schema::try_from(root).expect("the root is an object");
    RecursiveTransform(|schema: &mut Schema| schema.as_object_mut().into_iter().for_each(polish))
        .transform(&mut schema);
    format!("{:#}\n", schema.as_value())
}

fn properties(schema: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
}

/// Turns the enum `Verb` into an open list of names, and has `Effect` check the keys of each built-in one.
fn describe_verbs(defs: &mut Value) {
    let shared = defs["Effect"]["properties"].as_object().cloned().unwrap_or_default();
    let (mut names, mut checks) = (Vec::new(), Vec::new());
    for variant in defs["Verb"]["oneOf"].as_array().cloned().unwrap_or_default() {
        let Some((name, keys)) = variant["properties"].as_object().and_then(|only| only.iter().next()) else {
            continue;
        };
        let target = keys["$ref"].as_str().and_then(|path| path.rsplit('/').next());
        let mut keys = target.map_or(keys, |target| &defs[target]).clone();
        keys["description"] = variant["description"].clone();
        for (key, schema) in &shared {
            keys["properties"][key] = json!({ "description": schema["description"] });
        }
        let is_verb = json!({ "const": name, "description": variant["description"] });
        let uses = |key: &str| json!({ "properties": { key: is_verb }, "required": [key] });
        checks.push(json!({ "if": { "anyOf": [uses("do"), uses("id")] }, "then": keys }));
        names.push(is_verb);
    }
    names.push(json!({ "description": "A named effect of the game or of its catalog." }));
    defs["Verb"] = json!({ "description": "A built-in verb or a named effect.", "type": "string", "anyOf": names });
    defs["Effect"]["allOf"] = checks.into();
}

/// Lets a struct be written in part, and its values in the forms that the merge takes.
fn allow_merging(schema: &mut Value, kind: Struct) {
    for (key, property) in properties(schema) {
        match kind.shape(key) {
            Shape::Plain | Shape::List => allow_extension(property),
            Shape::Map(_) => allow_extension(&mut property["additionalProperties"]),
            Shape::Named(names) => {
                let entry = &mut property["additionalProperties"];
                if matches!(names.shape(), Shape::Ability) {
                    allow_extension(entry);
                }
                if !matches!(names.shape(), Shape::Whole) {
                    allow(entry, json!({ "type": "null", "description": format!("Removes the {}.", names.noun()) }));
                }
            }
            _ => {}
        }
    }
    let has_id = kind.keys().contains(&"id");
    if has_id && kind != Struct::Rule {
        schema["required"] = json!(["id"]);
    } else if let Some(schema) = schema.as_object_mut() {
        schema.shift_remove("required");
    }
    if has_id {
        let source = format!("a catalog's or included {}", kind.noun());
        let properties = &mut schema["properties"];
        properties["remove"] =
            json!({ "description": format!("True to remove {source} of this id."), "type": "boolean" });
        if properties.get("replaces").is_none() {
            let description = format!("The id of {source} that this one takes the place of.");
            properties["replaces"] = json!({ "description": description, "type": "string" });
        }
    }
}

/// Lets a list be written as additions to the list that it merges over. Other values are left as they are.
fn allow_extension(schema: &mut Value) {
    fn item_schema(schema: &Value) -> Option<&Value> {
        schema.get("items").or_else(|| schema.get("anyOf")?.as_array()?.iter().find_map(item_schema))
    }
    let Some(item) = item_schema(schema) else { return };
    let part =
        |description: &str| json!({ "description": description, "anyOf": [item, { "type": "array", "items": item }] });
    let extension = json!({
        "type": "object",
        "properties": {
            "prepend": part("What to put before the catalog's or included list."),
            "append": part("What to put after the catalog's or included list."),
        },
        "additionalProperties": false,
        "minProperties": 1,
    });
    allow(schema, extension);
}

/// Has a schema accept another form too.
fn allow(schema: &mut Value, form: Value) {
    if let Some(forms) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
        forms.push(form);
        return;
    }
    let description = schema.as_object_mut().and_then(|schema| schema.shift_remove("description"));
    *schema = json!({ "anyOf": [schema.take(), form] });
    if let Some(description) = description {
        schema["description"] = description;
    }
}

/// The changes that every subschema gets.
fn polish(schema: &mut Object) {
    // Formats such as "uint8" are Rust's, and each description gives the default in full.
    schema.shift_remove("format");
    schema.shift_remove("default");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if schema.contains_key("additionalProperties") {
        schema.insert("patternProperties".to_owned(), json!({ NOTES: true }));
    }
    list_values(schema);
    add_aliases(schema);
}

/// Gives a closed set an `enum`. The alternatives stay, because editors show their descriptions.
fn list_values(schema: &mut Object) {
    let Some(Value::Array(variants)) = schema.get_mut("oneOf") else { return };
    if !variants.iter().all(|variant| variant.get("const").is_some()) {
        return;
    }
    let mut values: Vec<Value> = variants.iter().map(|variant| variant["const"].clone()).collect();
    for index in 0..variants.len() {
        let Some(alias) = take_alias(&mut variants[index]) else { continue };
        variants.push(json!({ "const": alias, "description": format!("Another spelling of {}.", values[index]) }));
        values.push(alias.into());
    }
    schema.insert("type".to_owned(), "string".into());
    schema.insert("enum".to_owned(), values.into());
}

/// Adds the other spellings of keys. Schemars does not see serde's aliases, so each is repeated as an extension.
fn add_aliases(schema: &mut Object) {
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    let aliased = properties.iter_mut().filter_map(|(key, property)| Some((key.clone(), take_alias(property)?)));
    for (key, alias) in aliased.collect::<Vec<_>>() {
        let mut property = schema["properties"][&key].clone();
        property["description"] = format!("Another spelling of `{key}`.").into();
        schema["properties"][&alias] = property;
        let required = schema.get_mut("required").and_then(Value::as_array_mut);
        let rule = if required.is_some_and(|keys| keys.extract_if(.., |required| *required == key).count() > 0) {
            json!({ "oneOf": [{ "required": [key] }, { "required": [alias] }] })
        } else {
            json!({ "not": { "required": [key, alias] } })
        };
        if let Value::Array(rules) = schema.entry("allOf").or_insert(json!([])) {
            rules.push(rule);
        }
    }
}

fn take_alias(schema: &mut Value) -> Option<String> {
    schema.as_object_mut()?.shift_remove("alias")?.as_str().map(str::to_owned)
}
