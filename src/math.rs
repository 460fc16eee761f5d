//! The simulation has its own, scalar build of `glam`. These carry its values over to Bevy's and back.

use bevy::math::Affine3A;
use bevy::prelude::*;
use tiltlab_level::glam;
use tiltlab_sim::Pose;

pub trait ToBevy {
    type Output;

    fn to_bevy(self) -> Self::Output;
}

impl ToBevy for glam::Vec3 {
    type Output = Vec3;

    fn to_bevy(self) -> Vec3 {
        self.to_array().into()
    }
}

impl ToBevy for glam::Affine3A {
    type Output = Affine3A;

    fn to_bevy(self) -> Affine3A {
        Affine3A::from_cols_array(&self.to_cols_array())
    }
}

impl ToBevy for Pose {
    type Output = Transform;

    fn to_bevy(self) -> Transform {
        Transform::from_translation(self.translation.to_bevy())
            .with_rotation(Quat::from_array(self.rotation.to_array()))
    }
}

pub fn to_sim(vector: Vec3) -> glam::Vec3 {
    vector.to_array().into()
}
