//! Which column or key holds each of the things that every game knows of a card.

use crate::text::{has_word, integer, is_among, is_blank, is_language, is_no_number, key_of, scalar, truth};
use cardwright_format::{Node, NodeKind};

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Id,
    Name,
    Type,
    Cost,
    Count,
    Token,
    Text,
    Image,
    Tokens,
    Legality,
    Subtype,
    Behaviours,
}

impl Role {
    pub const ALL: [Role; 12] = {
        use Role::*;
        [Id, Name, Type, Subtype, Behaviours, Cost, Count, Token, Text, Image, Tokens, Legality]
    };

    /// Its key in a native card.
    pub fn key(self) -> &'static str {
        match self {
            Role::Id => "id",
            Role::Name => "name",
            Role::Type => "type",
            Role::Cost => "cost",
            Role::Count => "count",
            Role::Token => "token",
            Role::Text => "rules_text",
            Role::Image => "image",
            Role::Tokens => "tokens",
            Role::Legality => "legality",
            Role::Subtype => "subtype",
            Role::Behaviours => "behaviours",
        }
    }

    /// The role of a field that a mapping names.
    pub fn of_field(field: &str) -> Option<Role> {
        let field = match field {
            "text" => "rules_text",
            "qty" | "quantity" => "count",
            other => other,
        };
        Role::ALL.into_iter().find(|role| role.key() == field)
    }

    /// What files call it, likeliest first, as [`key_of`] gives it. A subtype must be one that the game declares, so
    /// only a mapping makes one.
    pub fn aliases(self) -> &'static [&'static str] {
        match self {
            Role::Id => &["id", "serialnumber", "cardno", "cardid", "cardcode", "code", "serial", "uuid"],
            Role::Name => &[
                "name",
                "cardname",
                "title",
                "cardtitle",
                "card",
                "nom",
                "nombre",
                "nome",
                "naam",
                "nazwa",
                "titel",
                "titre",
                "название",
                "名前",
                "カード名",
                "名称",
                "이름",
            ],
            Role::Type => &["type", "cardtype", "typecode", "cardtypeid"],
            Role::Cost => &["cost", "cardcost", "manacost"],
            Role::Count => &["count", "qty", "quantity", "copies", "duplication", "numberofcopies", "ofcopies", "枚数"],
            Role::Token => &["token", "istoken"],
            Role::Text => &[
                "rulestext",
                "text",
                "cardtext",
                "oracletext",
                "rules",
                "originaltext",
                "abilitytext",
                "ability",
                "effect",
                "effecttext",
                "effects",
                "maintext",
                "cardeffect",
                "cardability",
                "texte",
                "texto",
                "effet",
                "efecto",
                "effekt",
                "regeltext",
                "効果",
                "テキスト",
                "能力",
                "效果",
                "효과",
                "description",
                "desc",
            ],
            Role::Image => &["image", "img", "imageurl", "imagepath", "imgpath", "imagefile", "picture"],
            Role::Tokens => &["tokens"],
            Role::Legality => &["legality", "legal", "legalities"],
            Role::Behaviours => &["behaviours", "behaviors"],
            Role::Subtype => &[],
        }
    }

    pub fn is_called(self, column: &str) -> bool {
        self.aliases().contains(&key_of(column).as_str())
    }

    /// Whether a column of this role's name may mean something else, so that all its values must suit the role.
    pub fn is_doubtful(self) -> bool {
        matches!(self, Role::Token | Role::Tokens | Role::Legality)
    }

    /// The value as a native card holds it, if it suits the role.
    pub fn convert(self, value: &Node) -> Option<Node> {
        let of = |kind| Some(Node { kind, span: value.span });
        let text = |node: &Node| scalar(node).map(|text| Node::text(text, node.span));
        let is_translated =
            value.members().is_some_and(|all| !all.is_empty() && all.keys().all(|code| is_language(code)));
        match (self, &value.kind) {
            (Role::Text | Role::Image, NodeKind::String(_)) => Some(value.clone()),
            _ if is_blank(value) => None,
            (Role::Name | Role::Text | Role::Image, NodeKind::Object(members)) if is_translated => {
                members.values().all(|text| text.as_str().is_some()).then(|| value.clone())
            }
            (Role::Name, NodeKind::Object(members)) if members.len() == 1 => text(members.get("name")?),
            (Role::Text, NodeKind::Array(lines)) if !lines.is_empty() => {
                of(NodeKind::String(lines.iter().map(Node::as_str).collect::<Option<Vec<_>>>()?.join("\n")))
            }
            (Role::Behaviours, _) if is_no_number(value) => of(NodeKind::Array(Vec::new())),
            (Role::Id | Role::Name | Role::Type | Role::Subtype | Role::Text, _) => text(value),
            (Role::Cost, _) => of(NodeKind::Integer(integer(value)?)),
            (Role::Count, _) => of(NodeKind::Integer(u16::try_from(integer(value)?).ok()?.into())),
            (Role::Token, _) => of(NodeKind::Bool(truth(value)?)),
            (Role::Tokens | Role::Behaviours, NodeKind::Array(items)) => {
                of(NodeKind::Array(items.iter().map(text).collect::<Option<_>>()?))
            }
            (Role::Behaviours, NodeKind::String(list)) => {
                of(NodeKind::Array(split_list(list).map(|item| Node::text(item, value.span)).collect()))
            }
            (Role::Legality, NodeKind::Object(_)) => Some(value.clone()),
            _ => None,
        }
    }
}

/// The items of a list that is written in one cell.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', '/', '|', '\n', '、']).map(str::trim).filter(|item| !item.is_empty())
}

/// The role and the language of a column such as `name_fr` or `Text (ja)`.
pub fn translation(column: &str) -> Option<(Role, String)> {
    let (base, code) = match column.strip_suffix(')') {
        Some(open) => open.rsplit_once('(')?,
        None => column.rsplit_once(['_', ' ', '-', '.'])?,
    };
    let role = [Role::Name, Role::Text].into_iter().find(|role| is_language(code) && role.is_called(base))?;
    Some((role, if code.len() == 2 { code.to_lowercase().replace("jp", "ja") } else { code.to_owned() }))
}

/// Whether a column can name a card.
pub fn is_name(column: &str) -> bool {
    Role::Name.is_called(column) || translation(column).is_some_and(|(role, _)| role == Role::Name)
}

/// Whether a column holds some of a card's text: `Effects`, `Abilities`, `Ability 2`. A description is often flavour, so
/// it is the text only where there is no other.
pub fn is_part_of_text(column: &str) -> bool {
    let key = key_of(column);
    let stem = key.trim_end_matches(|character: char| character.is_ascii_digit());
    stem == "abilities" || Role::Text.aliases().contains(&stem) && !stem.starts_with("desc")
}

pub fn is_numbered(column: &str) -> bool {
    key_of(column).ends_with(|character: char| character.is_ascii_digit())
}

// The names below may well mean something else, so they give no role. They find the column that a game is missing.

pub fn may_be_cost(column: &str) -> bool {
    const WORDS: &str =
        "cost costs energy mana price cmc cp mp ap coût cout kosten coste costo custo koszt コスト 費用 费用 비용";
    has_word(column, WORDS) && !is_note(column)
}

pub fn may_be_count(column: &str) -> bool {
    const WORDS: &str = "copies qty quantity anzahl menge cantidad quantité quantidade aantal frequency 数量";
    has_word(column, WORDS)
        || is_among(&key_of(column), "amount amt num howmany indeck numberindeck cardcount deckcount")
}

/// Whether a column's name says that it is for people, and no part of the rules.
pub fn is_note(column: &str) -> bool {
    const WORDS: &str = "note notes comment comments remark remarks todo feedback idea ideas status changes changelog \
        flavor flavour lore story quote art artist artwork illustration illustrator prompt credit credits copyright \
        designer author fee faq ruling rulings errata reminder url link notizen notas 備考 メモ フレーバー";
    has_word(column, WORDS)
}
