#pragma once

namespace hullspeed {

/// The member that stands for the set of `id`, where `parent(id)` refers to a member nearer that one, or to
/// `id` itself. It shortens the way for later calls.
template <class Id, class Parent>
Id set_of(Id id, Parent parent) {
  while (parent(id) != id) id = parent(id) = parent(parent(id));
  return id;
}

}  // namespace hullspeed
