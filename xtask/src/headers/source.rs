//! Finds what the C API's source exports: functions and types whose names start with `LLVM`, and the entries of its
//! macros `c_enum!`, `family!`, `initializers!` and `aborting!`.

use std::path::Path;

use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Ident, Item, Lit, LitStr, Meta, ReturnType, Signature, Token, Type, TypeBareFn};

use crate::shell::Outcome;

pub struct Declaration {
    pub name: String,
    /// The module under `api`, or the header that a macro names.
    pub home: String,
    pub docs: Vec<String>,
    pub kind: Kind,
}

pub type Members = Vec<(String, Type)>;

#[derive(Clone)]
pub enum Kind {
    Function(ReturnType, Members),
    Alias(Type),
    Enum(Vec<(Ident, Expr)>),
    Struct(Members),
    /// A structure that C only points to.
    Opaque,
}

/// In the order of the files' names, and then of the source.
pub fn read(api: &Path) -> Outcome<Vec<Declaration>> {
    let mut declarations = Vec::new();
    visit(api, None, &mut declarations)?;
    declarations.retain(|declaration| declaration.name.starts_with("LLVM"));
    Ok(declarations)
}

fn visit(path: &Path, home: Option<&str>, found: &mut Vec<Declaration>) -> Outcome {
    let failure = |cause: &dyn std::fmt::Display| format!("{}: {cause}", path.display());
    if path.is_dir() {
        let entries = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<std::path::PathBuf> = entries.map_err(|cause| failure(&cause))?;
        entries.sort();
        return entries
            .iter()
            .try_for_each(|entry| visit(entry, home.or(entry.file_stem().and_then(|it| it.to_str())), found));
    }
    let text = std::fs::read_to_string(path).map_err(|cause| failure(&cause))?;
    let mut scanner = Scanner { home: home.unwrap_or_default(), found };
    let items = syn::parse_file(&text).map_err(|cause| failure(&cause))?.items;
    items.into_iter().try_for_each(|item| scanner.item(item)).map_err(|cause| failure(&cause))
}

struct Scanner<'a> {
    home: &'a str,
    found: &'a mut Vec<Declaration>,
}

impl Scanner<'_> {
    fn add(&mut self, name: &Ident, attrs: &[Attribute], kind: Kind) {
        let doc = |attr: &Attribute| match &attr.meta {
            Meta::NameValue(pair) if let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = &pair.value => {
                pair.path.is_ident("doc").then(|| text.value().trim().to_owned())
            }
            _ => None,
        };
        let docs = attrs.iter().filter_map(doc).collect();
        self.found.push(Declaration { name: name.to_string(), home: self.home.to_owned(), docs, kind });
    }

    fn item(&mut self, item: Item) -> syn::Result<()> {
        match item {
            Item::Fn(item) => self.add(&item.sig.ident, &item.attrs, function(&item.sig)),
            Item::Type(item) => self.add(&item.ident, &item.attrs, Kind::Alias(*item.ty)),
            Item::Struct(item) => {
                let is_c = |attr: &Attribute| {
                    attr.path().is_ident("repr") && attr.parse_args().is_ok_and(|it: Ident| it == "C")
                };
                let fields =
                    item.fields.iter().filter_map(|field| Some((field.ident.as_ref()?.to_string(), field.ty.clone())));
                let kind = if item.attrs.iter().any(is_c) { Kind::Struct(fields.collect()) } else { Kind::Opaque };
                self.add(&item.ident, &item.attrs, kind);
            }
            Item::Macro(item) => {
                let entries = match item.mac.path.get_ident().map(Ident::to_string).as_deref() {
                    Some("c_enum") => Self::enums,
                    Some("family") => Self::family,
                    Some("initializers") => Self::initializers,
                    Some("aborting") => Self::aborting,
                    _ => return Ok(()),
                };
                (|input: ParseStream| entries(self, input)).parse2(item.mac.tokens)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `NAME { MEMBER = VALUE, … } …`
    fn enums(&mut self, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            let (attrs, name, body);
            attrs = Attribute::parse_outer(input)?;
            name = input.parse()?;
            syn::braced!(body in input);
            let members = body.parse_terminated(enumerator, Token![,])?;
            self.add(&name, &attrs, Kind::Enum(members.into_iter().collect()));
        }
        Ok(())
    }

    /// `fn(PARAMETERS) -> RESULT; NAME => BODY, …`
    fn family(&mut self, input: ParseStream) -> syn::Result<()> {
        let ty: TypeBareFn = input.parse()?;
        input.parse::<Token![;]>()?;
        while !input.is_empty() {
            let (attrs, name) = (Attribute::parse_outer(input)?, input.parse()?);
            input.parse::<Token![=>]>()?;
            input.parse::<Expr>()?;
            input.parse::<Option<Token![,]>>()?;
            self.add(&name, &attrs, Kind::Function(ty.output.clone(), parameters(&ty)));
        }
        Ok(())
    }

    /// `NAME …`
    fn initializers(&mut self, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            self.add(&input.parse()?, &[], Kind::Function(ReturnType::Default, Vec::new()));
        }
        Ok(())
    }

    /// `"HEADER"; fn NAME(PARAMETERS) -> RESULT; …`
    fn aborting(&mut self, input: ParseStream) -> syn::Result<()> {
        let header = input.parse::<LitStr>()?.value();
        input.parse::<Token![;]>()?;
        let mut scanner = Scanner { home: &header, found: self.found };
        while !input.is_empty() {
            let item: syn::ForeignItemFn = input.parse()?;
            scanner.add(&item.sig.ident, &item.attrs, function(&item.sig));
        }
        Ok(())
    }
}

fn enumerator(input: ParseStream) -> syn::Result<(Ident, Expr)> {
    let variant: syn::Variant = input.parse()?;
    Ok((variant.ident, variant.discriminant.ok_or_else(|| input.error("an enumerator needs its value"))?.1))
}

fn function(signature: &Signature) -> Kind {
    let parameter = |input: &syn::FnArg| match input {
        syn::FnArg::Typed(typed) if let syn::Pat::Ident(name) = &*typed.pat => {
            Some((name.ident.to_string(), (*typed.ty).clone()))
        }
        syn::FnArg::Typed(typed) => Some((String::new(), (*typed.ty).clone())),
        syn::FnArg::Receiver(_) => None,
    };
    Kind::Function(signature.output.clone(), signature.inputs.iter().filter_map(parameter).collect())
}

pub fn parameters(function: &TypeBareFn) -> Members {
    let name = |input: &syn::BareFnArg| input.name.as_ref().map(|name| name.0.to_string()).unwrap_or_default();
    function.inputs.iter().map(|input| (name(input), input.ty.clone())).collect()
}
