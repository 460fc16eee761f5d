//! An octree and a vector kernel that give Rapier its stage contacts
