// It needs no library. clang inlines the helper and keeps a copy, which no kernel calls.
int limited(int value, int most) { return value > most ? most : value; }

kernel void clamp_all(global int* data, int most) {
  uint id = __builtin_amdgcn_workitem_id_x();
  data[id] = limited(data[id], most);
}
