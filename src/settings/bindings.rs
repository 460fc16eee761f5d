//! Keys and gamepad buttons as settings: their names, with commas between.

use std::fmt;

use bevy::prelude::*;
use bevy::reflect::enums::{DynamicEnum, Enum};
use bevy::reflect::{FromReflect, Typed};

use super::Value;

macro_rules! bindings {
    ($($(#[$doc:meta])* $name:ident: [$button:ident; $count:literal] = [$($default:ident),*];)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub [$button; $count]);

        impl Default for $name {
            fn default() -> Self {
                Self([$($button::$default),*])
            }
        }

        impl Value for $name {
            fn choices() -> Vec<Self> {
                vec![Self::default()]
            }

            fn parse(text: &str) -> Result<Self, String> {
                let buttons: Option<Vec<_>> = text.split(',').map(|name| named(name.trim())).collect();
                let buttons = buttons.and_then(|buttons| buttons.try_into().ok());
                buttons.map(Self).ok_or_else(|| format!("{} names, as in {}", $count, Self::default()))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&self.0.map(|button| button.variant_name().to_lowercase()).join(","))
            }
        }
    )*};
}

bindings! {
    FirstSeat: [KeyCode; 5] = [KeyW, KeyA, KeyS, KeyD, ShiftLeft];
    SecondSeat: [KeyCode; 5] = [ArrowUp, ArrowLeft, ArrowDown, ArrowRight, ShiftRight];
    ThirdSeat: [KeyCode; 5] = [KeyI, KeyJ, KeyK, KeyL, KeyN];
    FourthSeat: [KeyCode; 5] = [Numpad8, Numpad4, Numpad5, Numpad6, Numpad0];
    CommandKeys: [KeyCode; 4] = [KeyP, KeyR, KeyQ, Space];
    CommandButtons: [GamepadButton; 4] = [Start, North, LeftTrigger, South];
}

/// `None` for a button with no name of its own, which couldn't be saved.
pub fn named<Button: FromReflect + Typed>(name: &str) -> Option<Button> {
    let names = Button::type_info().as_enum().ok()?.variant_names();
    let name = names.iter().find(|known| known.eq_ignore_ascii_case(name))?;
    Button::from_reflect(&DynamicEnum::new(*name, ()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back_and_mistakes_are_refused() {
        let keys = CommandKeys([KeyCode::F5, KeyCode::Digit1, KeyCode::Comma, KeyCode::Tab]);
        assert_eq!(CommandKeys::parse("f5, Digit1,comma,tab"), Ok(keys));
        assert_eq!(CommandKeys::parse(&keys.to_string()), Ok(keys));
        for text in ["", "f5,f6,f7", "f5,f6,f7,f8,f9", "f5,f6,f7,unidentified", "f5,f6,f7,banana"] {
            assert_eq!(CommandKeys::parse(text).unwrap_err(), "4 names, as in keyp,keyr,keyq,space");
        }
    }
}
