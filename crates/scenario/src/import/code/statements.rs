//! Follows assignments and functions. All names share one scope, which a paste is small enough for.

use super::{
    Reader,
    lexer::{Node, items, trim, type_parameters},
    values::{Val, plain},
};

/// Words before a bracket that neither call nor define a function.
const CONTROL: [&str; 11] =
    ["if", "for", "foreach", "while", "switch", "catch", "try", "using", "with", "synchronized", "lock"];
const GO_TYPES: [&str; 9] = ["string", "int", "int32", "int64", "uint8", "uint16", "bool", "Table", "Duration"];

/// Where a function's name and parameters stand at the start, how many nodes lie before its body.
fn definition(nodes: &[Node], before: Option<&Node>) -> Option<usize> {
    let [Node::Word(name), Node::Group('(', _), after @ ..] = nodes else { return None };
    let is_header = |node: &&Node| {
        matches!(node, Node::Word(_) | Node::Group('(' | '[', _) | Node::Sign("," | "*" | "<" | ">" | ":" | "."))
    };
    let is_bare = !matches!(after.first(), Some(Node::Sign("." | ",")));
    let header = after.iter().take(16).take_while(is_header).count();
    let has_body = matches!(trim(&after[header..]).first(), Some(Node::Group('{', _)));
    match before {
        _ if CONTROL.contains(name) => None,
        Some(Node::Word("def" | "fun" | "function" | "func")) => Some(2),
        Some(Node::Sign("@" | "." | "=") | Node::Word("new" | "await" | "if")) => None,
        _ => (has_body && is_bare).then_some(2 + header),
    }
}

/// The names that the left side of an assignment gives a value to.
fn targets<'a>(left: &[Node<'a>]) -> Vec<&'a str> {
    let word = |node: &Node<'a>| if let Node::Word(word) = node { Some(*word) } else { None };
    let annotated = left.iter().position(|node| *node == Node::Sign(":")).filter(|at| *at > 0);
    let is_generic = left.contains(&Node::Sign("<"));
    let first_of_several =
        left.iter().position(|node| *node == Node::Sign(",")).filter(|at| *at > 0 && !is_generic);
    match (left, annotated.or(first_of_several)) {
        (_, Some(at)) => Vec::from_iter(word(&left[at - 1])),
        ([.., Node::Group('{', names)], _) => names.iter().filter_map(word).collect(),
        (
            [Node::Word("var" | "const"), Node::Word(name), .., Node::Word(kind)]
            | [Node::Word(name), Node::Word(kind)],
            _,
        ) if GO_TYPES.contains(kind) => {
            vec![name]
        }
        _ => Vec::from_iter(left.last().and_then(word)),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn block(&mut self, nodes: &'a [Node<'a>]) {
        let (mut at, mut start, mut owner) = (0, 0, Val::Nothing);
        while at < nodes.len() {
            let rest = &nodes[at..];
            if let (Some(length), [Node::Word(name), Node::Group(_, parameters), ..]) =
                (definition(rest, at.checked_sub(1).map(|before| &nodes[before])), rest)
            {
                self.define(name, parameters);
                at += length;
                continue;
            }
            let after = &rest[1..];
            at += 1;
            match rest {
                [Node::LineEnd | Node::Sign(";"), ..] => {
                    // A field with no value of its own takes that of its annotation.
                    if let (Node::Sign(";"), [.., Node::Word(field)], Some(value)) =
                        (&rest[0], &nodes[start..at - 1], self.injected.take_if(|_| rest[0] != Node::LineEnd))
                    {
                        self.variables.insert(field, value);
                    }
                    start = at;
                }
                [Node::Sign("=" | ":="), ..] => {
                    let (value, length) = self.expression(after);
                    self.assign(&nodes[start..at - 1], &owner, value);
                    at += length;
                    start = at;
                }
                [Node::Word("return"), ..] => {
                    let (value, length) = self.expression(after);
                    for name in self.function.clone().into_iter().filter(|_| value.is_known()) {
                        self.results.insert(name, value.clone());
                    }
                    at += length;
                }
                [Node::Text(key), Node::Sign(":" | "," | "=>"), after @ ..] if key.starts_with("x-") => {
                    let (value, length) = self.expression(after);
                    self.put(&Val::Nothing, &Val::Text(key.clone()), value);
                    at += 1 + length;
                }
                [Node::Word(key), Node::Sign(":"), Node::Number(count), ..] => {
                    self.notice(key, &Val::number(count))
                }
                [Node::Group('{' | '(', inside), ..] if !self.is_map(inside, false) => self.block(inside),
                [Node::Word(word), ..] if CONTROL.contains(word) || ["const", "var"].contains(word) => {}
                [Node::Sign("<"), ..] => at += type_parameters(rest).saturating_sub(1),
                [Node::Sign("."), Node::Word(name), Node::Group('(', inside), ..] => {
                    // The rest of a builder's chain, after a comment or at the start of the paste.
                    self.invoke(&Val::Nothing, name, inside);
                    at += 2;
                }
                [Node::Sign(sign), ..] if *sign != "@" => {}
                _ => {
                    at += self.expression(rest).1.saturating_sub(1);
                    owner = std::mem::take(&mut self.owner);
                }
            }
        }
    }

    /// `owner` is what stands before the last dot or index on the left.
    fn assign(&mut self, left: &'a [Node<'a>], owner: &Val, value: Val) {
        if let [.., Node::Group('[', key)] = left
            && !left.contains(&Node::Sign(":"))
        {
            let key = self.expression(key).0;
            return self.put(owner, &key, value);
        }
        if let ([.., Node::Sign("."), Node::Word(key)], Val::Map(_)) = (left, owner) {
            return self.put(owner, &Val::Text((*key).into()), value);
        }
        for name in targets(left) {
            self.notice(name, &value);
            if value.is_known() {
                self.variables.insert(name, value.clone());
            } else if let Val::Unknown(_) = value {
                self.variables.entry(name).or_insert(value.clone());
            }
        }
    }

    /// Parameters take the values of the first call, or else their defaults, or the beans that they name.
    pub(super) fn define(&mut self, name: &'a str, parameters: &'a [Node<'a>]) {
        self.function = self.aliases.drain(..).chain([name.to_owned()]).collect();
        let call = self.calls.get(name).cloned().unwrap_or_default();
        let parameters = items(parameters).into_iter().filter(|it| !matches!(it, [Node::Word("self" | "cls")]));
        for (index, parameter) in parameters.enumerate() {
            let end =
                parameter.iter().position(|node| matches!(node, Node::Sign("=" | ":"))).unwrap_or(parameter.len());
            let (kind, name) = match &parameter[..end] {
                [Node::Word(name), .., Node::Word(kind)] if GO_TYPES.contains(kind) => ("", *name),
                [.., Node::Word(kind), Node::Word(name)] => (*kind, *name),
                [.., Node::Word(name)] => ("", *name),
                _ => continue,
            };
            if parameter[0] == Node::Sign("@") {
                self.expression(parameter);
            }
            let default = parameter.iter().position(|node| *node == Node::Sign("="));
            let default = default.map(|at| self.expression(&parameter[at + 1..]).0);
            let given = call.named.iter().find(|(key, _)| *key == plain(name)).map(|(_, value)| value);
            let given = given.or(call.values.get(index)).filter(|value| value.is_known()).cloned();
            let latest = match kind {
                "Queue" => self.queues.len().checked_sub(1).map(Val::Queue),
                _ if kind.ends_with("Exchange") => self.exchanges.len().checked_sub(1).map(Val::Exchange),
                _ => None,
            };
            let bean = self.injected.take().or(self.results.get(name).cloned()).or(latest);
            if let Some(value) = given.or(default).or(bean) {
                self.variables.insert(name, value);
            }
        }
    }
}
