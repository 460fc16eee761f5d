//! The glTF and Neverball readers, on files that the tests write.

mod gltf_faults;
mod gltf_file;
mod gltf_look;
mod gltf_motion;
mod gltf_scene;
mod installed;
mod sol;
mod sol_file;
mod support;
