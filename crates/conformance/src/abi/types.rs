//! The types that the sweep passes.

/// A scalar, or a vector of them.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// As `extractvalue` spells it, from the first comma on.
    pub path: String,
    pub lanes: Option<usize>,
    pub scalar: &'static str,
}

impl Leaf {
    pub fn with_scalar(&self, scalar: &str) -> String {
        self.lanes.map_or(scalar.to_owned(), |lanes| format!("<{lanes} x {scalar}>"))
    }

    pub fn int_bits(&self) -> Option<usize> {
        self.scalar.strip_prefix('i')?.parse().ok()
    }

    /// The bytes of a lane in memory. An integer is kept wider than it is, to show what is above its own bits.
    pub fn stored_size(&self) -> usize {
        match (self.int_bits(), self.scalar) {
            (Some(bits), _) if self.lanes.is_some() => bits.div_ceil(8).next_power_of_two(),
            (Some(bits), _) => bits.next_multiple_of(64) / 8,
            (_, "half" | "bfloat") => 2,
            (_, "float") => 4,
            (_, "x86_fp80") => 10,
            (_, "fp128") => 16,
            _ => 8,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Type {
    pub text: String,
    pub attribute: &'static str,
    pub leaves: Vec<Leaf>,
}

impl Type {
    /// How many scalars it has.
    pub fn lanes(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.lanes.unwrap_or(1)).sum()
    }

    pub fn bytes(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.lanes.unwrap_or(1) * leaf.stored_size()).sum()
    }
}

pub fn scalar(scalar: &'static str) -> Type {
    Type { text: scalar.to_owned(), attribute: "", leaves: vec![Leaf { path: String::new(), lanes: None, scalar }] }
}

pub fn vector(lanes: usize, scalar: &'static str) -> Type {
    let leaf = Leaf { path: String::new(), lanes: Some(lanes), scalar };
    Type { text: leaf.with_scalar(scalar), attribute: "", leaves: vec![leaf] }
}

fn aggregate(text: String, members: &[Type]) -> Type {
    let within = |(index, member): (usize, &Type)| {
        let leaves = member.leaves.clone().into_iter();
        leaves.map(move |leaf| Leaf { path: format!(", {index}{}", leaf.path), ..leaf })
    };
    Type { text, attribute: "", leaves: members.iter().enumerate().flat_map(within).collect() }
}

pub fn array(count: usize, element: Type) -> Type {
    aggregate(format!("[{count} x {}]", element.text), &vec![element; count])
}

fn structure(fields: &[Type]) -> Type {
    let names: Vec<&str> = fields.iter().map(|field| &*field.text).collect();
    aggregate(format!("{{ {} }}", names.join(", ")), fields)
}

/// What is loaded through a pointer with this attribute, if it says that there is something.
pub fn pointee(ty: &Type) -> Option<Type> {
    ty.attribute.starts_with("byval").then(|| array(3, scalar("i64")))
}

pub fn can_be_returned(ty: &Type) -> bool {
    matches!(ty.attribute, "" | "zeroext" | "signext" | "inreg")
}

const INTEGERS: [&str; 14] =
    ["i1", "i7", "i8", "i9", "i16", "i24", "i32", "i33", "i64", "i72", "i128", "i129", "i192", "i256"];
const FLOATS: [&str; 5] = ["half", "bfloat", "float", "double", "fp128"];

fn vectors() -> impl Iterator<Item = Type> {
    let elements =
        ["i1", "i7", "i8", "i16", "i24", "i32", "i33", "i64", "i65", "i128", "ptr"].into_iter().chain(FLOATS);
    let all = elements.flat_map(|element| [1, 2, 3, 4, 5, 8, 9, 16, 32].map(|lanes| vector(lanes, element)));
    // More of the same would only take longer.
    let is_small = |ty: &Type| ty.bytes() <= 64 && ty.text != "<32 x i7>";
    let rare = [(64, "i1"), (64, "i4"), (64, "i8"), (17, "i8"), (7, "i16"), (12, "i32"), (32, "float"), (2, "i129")];
    all.filter(is_small).chain(rare.map(|(lanes, element)| vector(lanes, element)))
}

fn aggregates() -> Vec<Type> {
    let [bool, byte, word, pair, half, float, double, pointer] =
        ["i1", "i8", "i64", "i128", "half", "float", "double", "ptr"].map(scalar);
    let mut all = vec![
        structure(&[bool.clone(), byte.clone(), bool]),
        structure(&[byte, pair]),
        structure(&[word.clone(), double.clone(), half, float.clone()]),
        structure(&[vector(4, "float"), vector(2, "i1"), double, vector(2, "i16")]),
        structure(&[float.clone(), float.clone(), float.clone(), vector(2, "double")]),
        array(2, structure(&[pointer, word])),
        array(2, structure(&[float.clone(), float])),
        array(0, scalar("i32")),
    ];
    for (element, counts) in [
        (scalar("i8"), &[3][..]),
        (scalar("i33"), &[2]),
        (scalar("i64"), &[2, 3, 4, 9]),
        (scalar("i128"), &[1, 2]),
        (scalar("half"), &[3, 4]),
        (scalar("bfloat"), &[3]),
        (scalar("float"), &[3, 4, 5, 6]),
        (scalar("double"), &[3, 5, 9]),
        (scalar("fp128"), &[2, 3]),
        (vector(1, "i32"), &[3]),
        (vector(3, "i8"), &[2]),
        (vector(4, "i8"), &[3]),
        (vector(4, "i1"), &[2]),
        (vector(3, "half"), &[3]),
        (vector(3, "float"), &[2]),
        (vector(3, "i64"), &[2]),
        (vector(4, "i32"), &[4, 5]),
        (vector(4, "double"), &[2]),
    ] {
        all.extend(counts.iter().map(|&count| array(count, element.clone())));
    }
    all
}

pub fn all(has_x87: bool) -> Vec<Type> {
    let marked = |attribute, ty| Type { attribute, ..ty };
    let mut all: Vec<Type> = INTEGERS.into_iter().chain(FLOATS).chain(["ptr"]).map(scalar).collect();
    for extension in ["zeroext", "signext"] {
        all.extend(["i1", "i7", "i8", "i16", "i24", "i33", "i72"].map(|name| marked(extension, scalar(name))));
    }
    let pointers =
        ["byval([3 x i64])", "byval([3 x i64]) align 32", "nest", "swiftself", "sret(i64)", "inreg sret(i64)"];
    all.extend(pointers.map(|attribute| marked(attribute, scalar("ptr"))));
    all.push(marked("inreg", array(3, scalar("double"))));
    all.extend(vectors().chain(aggregates()));
    if has_x87 {
        let long = scalar("x86_fp80");
        all.extend([array(2, long.clone()), array(3, long.clone()), structure(&[scalar("i8"), long.clone()]), long]);
    }
    all
}
