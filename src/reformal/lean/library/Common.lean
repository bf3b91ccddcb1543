/-!
Reformal's library: what a formulation is, what the claims mean, and lemmas on finite sums.
It needs only Lean's core.
-/

open Lean.Grind

namespace Reformal

/-! ## Numbers -/

scoped notation "ℤ" => Int

/-- A linearly ordered field, such as the rationals or the reals. -/
class OrderedField (K : Type) extends Field K, LE K, LT K, Std.IsLinearOrder K,
    Std.LawfulOrderLT K, OrderedRing K where
  [decEq : DecidableEq K]
  [decLE : DecidableLE K]
  [decLT : DecidableLT K]

attribute [instance_reducible, instance 100] OrderedField.decEq OrderedField.decLE OrderedField.decLT
attribute [instance 100] Semiring.natCast Ring.intCast

instance : OrderedField Rat where

/-- Rounding down, which only some ordered fields have. -/
class Floor (K : Type) [OrderedField K] where
  floor : K → Int
  le_floor : ∀ (n : Int) (x : K), n ≤ floor x ↔ (n : K) ≤ x

export Floor (floor)

instance : Floor Rat := ⟨Rat.floor, fun _ _ => Rat.le_floor_iff⟩

variable {K : Type} [OrderedField K]

def Integer (x : K) : Prop := ∃ n : Int, x = n

def larger {α : Type} [LE α] [DecidableLE α] (x y : α) : α := if x ≤ y then y else x

def smaller {α : Type} [LE α] [DecidableLE α] (x y : α) : α := if x ≤ y then x else y

/-- The largest of the values, or `empty` if there are none. -/
def maximum {α : Type} [LE α] [DecidableLE α] (values : List α) (empty : α) : α :=
  match values with
  | [] => empty
  | first :: rest => larger first (maximum rest first)

def minimum {α : Type} [LE α] [DecidableLE α] (values : List α) (empty : α) : α :=
  match values with
  | [] => empty
  | first :: rest => smaller first (minimum rest first)

/-- A position in a Python list, where a negative one counts from the end. -/
def wrap (size i : Int) : Int := if i < 0 then i + size else i

/-! ## Ranges and sums -/

/-- Python's `range(start, stop)`. Indices are integers, so `i - 1` is never cut off at zero. -/
structure Range where range ::
  start : Int
  stop : Int

export Range (range)

instance : Membership Int Range := ⟨fun r i => r.start ≤ i ∧ i < r.stop⟩

def Range.toList (r : Range) : List Int :=
  (List.range (r.stop - r.start).toNat).map fun (k : Nat) => r.start + k

/-- The lists `f i`, one after the other. -/
def each {α : Type} (r : Range) (f : Int → List α) : List α := r.toList.flatMap f

def sum {α : Type} [Add α] [OfNat α 0] (r : Range) (f : Int → α) : α :=
  r.toList.foldl (fun total i => total + f i) 0

syntax "∑ " ident " ∈ " term ", " term:67 : term
macro_rules | `(∑ $i:ident ∈ $r, $body) => `(sum $r fun $i:ident => $body)

/-! ## Formulations and claims -/

structure Formulation (K : Type) where
  Params : Type
  Vars : Type
  assumptions : Params → Prop
  feasible : Params → Vars → Prop
  /-- What is minimised: the objective, or its negative. -/
  cost : Params → Vars → K

def Increasing (φ : K → K) : Prop := ∀ s t, s < t → φ s < φ t

/-- For all of A's data, maps in both directions keep feasibility and, up to one `φ`, the cost.
They relate points that make the `same` decisions, if the user has said which those are. -/
def Reformulation (A B : Formulation K) (data : A.Params → B.Params)
    (same : A.Params → A.Vars → B.Vars → Prop) (φ : K → K) : Prop :=
  Increasing φ ∧ ∀ p, A.assumptions p → B.assumptions (data p) ∧
    ∃ (forward : A.Vars → B.Vars) (backward : B.Vars → A.Vars),
      (∀ v, A.feasible p v → B.feasible (data p) (forward v) ∧ same p v (forward v) ∧
        B.cost (data p) (forward v) = φ (A.cost p v)) ∧
      (∀ w, B.feasible (data p) w → A.feasible p (backward w) ∧ same p (backward w) w ∧
        φ (A.cost p (backward w)) = B.cost (data p) w)

/-- For all of A's data, each point of one model has a point of the other that makes the `same`
decisions and, up to `φ`, costs no more. So the best completions of a decision agree. -/
def Equivalent (A B : Formulation K) (data : A.Params → B.Params)
    (same : A.Params → A.Vars → B.Vars → Prop) (φ : A.Params → K → K) : Prop :=
  (∀ p, Increasing (φ p)) ∧ ∀ p, A.assumptions p → B.assumptions (data p) ∧
    ∃ (forward : A.Vars → B.Vars) (backward : B.Vars → A.Vars),
      (∀ v, A.feasible p v → B.feasible (data p) (forward v) ∧ same p v (forward v) ∧
        B.cost (data p) (forward v) ≤ φ p (A.cost p v)) ∧
      (∀ w, B.feasible (data p) w → A.feasible p (backward w) ∧ same p (backward w) w ∧
        φ p (A.cost p (backward w)) ≤ B.cost (data p) w)

/-! ## Tactics -/

theorem with_fact {G : Prop} (P : Prop) (proof : P) (rest : P → G) : G := rest proof

/-- Like `have`, but the fact joins the goal, so that proofs of later facts do not see it. -/
macro "fact " statement:term:10 " := " proof:term : tactic =>
  `(tactic| refine with_fact $statement $proof ?_)

/-- Case splits, ring identities and linear arithmetic, in which each product is an atom. -/
macro "routine" : tactic => `(tactic| first
  | grind (splits := 200) (splitImp := true)
  | intros; apply Std.le_antisymm <;> grind (splits := 200) (splitImp := true)
  | grind)

/-! ## Lemmas on numbers -/

theorem cast_le (K : Type) [OrderedField K] (m n : Int) : m ≤ n ↔ (m : K) ≤ n := by
  refine ⟨fun h => ?_, OrderedRing.le_of_intCast_le_intCast m n⟩
  have := OrderedRing.nonneg_intCast_of_nonneg (R := K) (n - m) (by omega)
  grind

theorem cast_order (K : Type) [OrderedField K] (m n : Int) :
    (m ≤ n → (m : K) ≤ n) ∧ (m < n → (m : K) + 1 ≤ n) ∧
      (n ≤ m → (n : K) ≤ m) ∧ (n < m → (n : K) + 1 ≤ m) := by
  have := cast_le K m n
  have := cast_le K (m + 1) n
  have := cast_le K n m
  have := cast_le K (n + 1) m
  grind

theorem floor_le [Floor K] (x : K) : (floor x : K) ≤ x ∧ x < (floor x : K) + 1 := by
  have := Floor.le_floor (floor x) x
  have := Floor.le_floor (floor x + 1) x
  grind

theorem binary_bounds {x : K} (h : x = 0 ∨ x = 1) : 0 ≤ x ∧ x ≤ 1 := by grind

theorem larger_cases (x y : K) :
    x ≤ larger x y ∧ y ≤ larger x y ∧ (larger x y = x ∨ larger x y = y) := by grind [larger]

theorem smaller_cases (x y : K) :
    smaller x y ≤ x ∧ smaller x y ≤ y ∧ (smaller x y = x ∨ smaller x y = y) := by grind [smaller]

theorem mul_sign (x y : K) :
    (0 ≤ x → 0 ≤ y → 0 ≤ x * y) ∧ (0 < x → 0 < y → 0 < x * y) :=
  ⟨OrderedRing.mul_nonneg, OrderedRing.mul_pos⟩

theorem mul_of_eq (x c y : K) : x = c → x * y = c * y := fun h => h ▸ rfl

theorem mul_inverse (x : K) : x ≠ 0 → x * x⁻¹ = 1 := Field.mul_inv_cancel

theorem inverse_sign (x : K) : 0 < x → 0 < x⁻¹ := Field.IsOrdered.inv_pos_iff.2

theorem increasing_affine (scale offset : K) (h : 0 < scale) :
    Increasing fun t => scale * t + offset := by
  intro s t less
  have := OrderedRing.mul_lt_mul_of_pos_left less h
  grind

theorem increasing_id : Increasing fun t : K => t := fun _ _ h => h

namespace Integer

theorem cast (n : Int) : Integer (n : K) := ⟨n, rfl⟩

theorem of_eq {x y : K} (h : Integer x) (same : x = y) : Integer y := same ▸ h

theorem numeral (n : Nat) : Integer (OfNat.ofNat n : K) :=
  ⟨OfNat.ofNat n, (Ring.intCast_ofNat n).symm⟩

theorem binary {x : K} (h : x = 0 ∨ x = 1) : Integer x :=
  h.elim (fun h => h ▸ numeral 0) (fun h => h ▸ numeral 1)

theorem add {x y : K} : Integer x → Integer y → Integer (x + y)
  | ⟨m, _⟩, ⟨n, _⟩ => ⟨m + n, by grind⟩

theorem sub {x y : K} : Integer x → Integer y → Integer (x - y)
  | ⟨m, _⟩, ⟨n, _⟩ => ⟨m - n, by grind⟩

theorem mul {x y : K} : Integer x → Integer y → Integer (x * y)
  | ⟨m, _⟩, ⟨n, _⟩ => ⟨m * n, by grind⟩

theorem neg {x : K} : Integer x → Integer (-x)
  | ⟨n, h⟩ => ⟨-n, by rw [h, Ring.intCast_neg]⟩

theorem ite {c : Prop} [Decidable c] {x y : K} (hx : c → Integer x) (hy : ¬c → Integer y) :
    Integer (if c then x else y) := by
  split <;> simp_all

theorem larger {x y : K} (hx : Integer x) (hy : Integer y) : Integer (larger x y) :=
  ite (fun _ => hy) fun _ => hx

theorem smaller {x y : K} (hx : Integer x) (hy : Integer y) : Integer (smaller x y) :=
  ite (fun _ => hx) fun _ => hy

theorem gap {x : K} : Integer x → x ≤ 0 ∨ 1 ≤ x
  | ⟨n, _⟩ => by
    have := cast_le K n 0
    have := cast_le K 1 n
    grind

instance [Floor K] (x : K) : Decidable (Integer x) :=
  decidable_of_iff (x = floor x) ⟨fun h => ⟨_, h⟩, fun ⟨n, h⟩ => by
    have := Floor.le_floor n x
    have := cast_le K n (floor x)
    have := floor_le x
    grind⟩

end Integer

/-! ## Lemmas on ranges -/

theorem mem_range {a b i : Int} : i ∈ range a b ↔ a ≤ i ∧ i < b := Iff.rfl

theorem Range.mem_toList {r : Range} {i : Int} : i ∈ r.toList ↔ i ∈ r := by
  simp only [toList, List.mem_map, List.mem_range]
  show _ ↔ r.start ≤ i ∧ i < r.stop
  exact ⟨by omega, fun h => ⟨(i - r.start).toNat, by omega⟩⟩

instance (r : Range) (P : Int → Prop) [DecidablePred P] : Decidable (∀ i ∈ r, P i) :=
  decidable_of_iff (∀ i ∈ r.toList, P i) (by simp only [Range.mem_toList])

instance (r : Range) (P : Int → Prop) [DecidablePred P] : Decidable (∃ i ∈ r, P i) :=
  decidable_of_iff (∃ i ∈ r.toList, P i) (by simp only [Range.mem_toList])

theorem range_induction {P : Int → Prop} (a : Int) (empty : ∀ b, b ≤ a → P b)
    (step : ∀ b, a ≤ b → P b → P (b + 1)) (b : Int) : P b := by
  have above (n : Nat) : P (a + n) := by
    induction n with
    | zero => exact empty _ (by omega)
    | succ n ih => exact (by omega : a + n + 1 = a + (n + 1 : Nat)) ▸ step _ (by omega) ih
  by_cases h : b ≤ a
  · exact empty b h
  · exact (by omega : a + (b - a).toNat = b) ▸ above _

/-- A name for an index with the property, if there is one. -/
theorem witness (a b : Int) (P : Int → Prop) :
    ∃ w, (∃ i ∈ range a b, P i) → (a ≤ w ∧ w < b) ∧ P w := by
  by_cases h : ∃ i ∈ range a b, P i
  · exact h.elim fun w hw => ⟨w, fun _ => hw⟩
  · exact ⟨0, fun found => absurd found h⟩

theorem mem_each {α : Type} {r : Range} {f : Int → List α} {x : α} (i : Int) (hi : i ∈ r)
    (h : x ∈ f i) : x ∈ each r f :=
  List.mem_flatMap.2 ⟨i, Range.mem_toList.2 hi, h⟩

theorem mem_when {α : Type} {c : Prop} [Decidable c] {l : List α} {x : α} (hc : c) (h : x ∈ l) :
    x ∈ if c then l else [] := by
  simpa [hc]

theorem le_maximum {l : List K} {x : K} (empty : K) (h : x ∈ l) : x ≤ maximum l empty := by
  induction l generalizing empty <;> grind [maximum, larger]

theorem minimum_le {l : List K} {x : K} (empty : K) (h : x ∈ l) : minimum l empty ≤ x := by
  induction l generalizing empty <;> grind [minimum, smaller]

theorem maximum_mem (l : List K) (empty : K) : l ≠ [] → maximum l empty ∈ l := by
  induction l generalizing empty with
  | nil => simp
  | cons x rest ih => cases rest <;> grind [maximum, larger]

theorem minimum_mem (l : List K) (empty : K) : l ≠ [] → minimum l empty ∈ l := by
  induction l generalizing empty with
  | nil => simp
  | cons x rest ih => cases rest <;> grind [minimum, smaller]

omit [OrderedField K] in
/-- A name for the index at which a maximum or a minimum is attained. -/
theorem attained (a b : Int) (f : Int → K) {x : K}
    (h : each (range a b) (fun i => [f i]) ≠ [] → x ∈ each (range a b) fun i => [f i]) :
    ∃ w, a < b → (a ≤ w ∧ w < b) ∧ x = f w := by
  obtain ⟨w, found⟩ := witness a b fun i => x = f i
  refine ⟨w, fun less => found ?_⟩
  have first := mem_each (r := range a b) (f := fun i => [f i]) a ⟨Int.le_refl a, less⟩ (.head _)
  simpa [each, Range.mem_toList] using h (List.ne_nil_of_mem first)

theorem by_induction (a b : Int) (P : Int → Prop)
    (step : ∀ i ∈ range a b, (a ≤ i - 1 → P (i - 1)) → P i) : ∀ i ∈ range a b, P i := by
  induction b using range_induction a with
  | empty b h => grind [mem_range]
  | step b h ih =>
    have below := ih fun i hi => step i (by grind [mem_range])
    exact fun i hi => step i hi fun _ => below (i - 1) (by grind [mem_range])

/-! ## Lemmas on sums -/

section Sums

variable {a b : Int} {f g : Int → K}

theorem sum_empty (a b : Int) (f : Int → K) (h : b ≤ a) : sum (range a b) f = 0 := by
  simp [sum, Range.toList, (by omega : (b - a).toNat = 0)]

theorem sum_succ (a b : Int) (f : Int → K) (h : a ≤ b) :
    sum (range a (b + 1)) f = sum (range a b) f + f b := by
  have longer : (b + 1 - a).toNat = (b - a).toNat + 1 := by omega
  have last : a + ((b - a).toNat : Int) = b := by omega
  simp only [sum, Range.toList, longer, List.range_succ, List.map_append, List.foldl_append,
    List.map, List.foldl, last]

theorem sum_le_sum (h : ∀ i ∈ range a b, f i ≤ g i) : sum (range a b) f ≤ sum (range a b) g := by
  induction b using range_induction a <;> grind [sum_empty, sum_succ, mem_range]

theorem sum_congr (h : ∀ i ∈ range a b, f i = g i) : sum (range a b) f = sum (range a b) g := by
  induction b using range_induction a <;> grind [sum_empty, sum_succ, mem_range]

theorem sum_add (a b : Int) (f g : Int → K) :
    ∑ i ∈ range a b, (f i + g i) = sum (range a b) f + sum (range a b) g := by
  induction b using range_induction a with
  | empty b h => simp only [sum_empty _ _ _ h]; grind
  | step b h ih => simp only [sum_succ _ _ _ h]; grind

theorem sum_mul (a b : Int) (c : K) (f : Int → K) :
    ∑ i ∈ range a b, c * f i = c * sum (range a b) f := by
  induction b using range_induction a with
  | empty b h => simp only [sum_empty _ _ _ h]; grind
  | step b h ih => simp only [sum_succ _ _ _ h]; grind

theorem sum_zero (a b : Int) : ∑ _i ∈ range a b, (0 : K) = 0 := by
  induction b using range_induction a with
  | empty b h => exact sum_empty _ _ _ h
  | step b h ih => simp only [sum_succ _ _ _ h]; grind

theorem sum_one (K : Type) [OrderedField K] (a b : Int) (h : a ≤ b) :
    ∑ _i ∈ range a b, (1 : K) = (b : K) - a := by
  induction b using range_induction a with
  | empty b h' => rw [sum_empty _ _ _ h', (by omega : a = b)]; grind
  | step b h' ih => rw [sum_succ _ _ _ h']; grind

theorem sum_swap (a b c d : Int) (f : Int → Int → K) :
    ∑ i ∈ range a b, ∑ j ∈ range c d, f i j = ∑ j ∈ range c d, ∑ i ∈ range a b, f i j := by
  induction b using range_induction a with
  | empty b h => simp only [sum_empty _ _ _ h, sum_zero]
  | step b h ih => simp only [sum_succ _ _ _ h, sum_add, ih]

theorem sum_shift (a b : Int) (f : Int → K) (c : Int) :
    sum (range a b) f = ∑ i ∈ range (a + c) (b + c), f (i - c) := by
  induction b using range_induction a with
  | empty b h => rw [sum_empty _ _ _ h, sum_empty _ _ _ (by omega)]
  | step b h ih =>
    rw [(by omega : b + 1 + c = b + c + 1), sum_succ _ _ _ h, sum_succ _ _ _ (by omega), ih,
      Int.add_sub_cancel]

theorem sum_split (a b : Int) (f : Int → K) (m : Int) (h : a ≤ m ∧ m ≤ b) :
    sum (range a b) f = sum (range a m) f + sum (range m b) f := by
  induction b using range_induction m with
  | empty b h' => rw [sum_empty m b f h', (by omega : b = m)]; grind
  | step b h' ih => rw [sum_succ _ _ _ h', sum_succ _ _ _ (by omega)]; grind

theorem sum_single (a b : Int) (f : Int → K) (h : b = a + 1) : sum (range a b) f = f a := by
  rw [h, sum_succ _ _ _ (by omega), sum_empty _ _ _ (by omega)]; grind

theorem sum_first (a b : Int) (f g : Int → K) (h : a < b)
    (same : ∀ i ∈ range (a + 1) b, f i = g i) :
    sum (range a b) f = f a + sum (range (a + 1) b) g := by
  rw [sum_split a b f (a + 1) (by omega), sum_single a _ f rfl, sum_congr same]

theorem sum_last (a b : Int) (f g : Int → K) (h : a < b)
    (same : ∀ i ∈ range a (b - 1), f i = g i) :
    sum (range a b) f = f (b - 1) + sum (range a (b - 1)) g := by
  rw [sum_split a b f (b - 1) (by omega), sum_single (b - 1) b f (by omega), sum_congr same]
  grind

theorem sum_mirror (a b : Int) (f : Int → K) (c : Int) :
    sum (range a b) f = ∑ i ∈ range (c - b + 1) (c - a + 1), f (c - i) := by
  induction b using range_induction a with
  | empty b h => rw [sum_empty _ _ _ h, sum_empty _ _ _ (by omega)]
  | step b h ih =>
    rw [sum_succ _ _ _ h, ih, sum_first (c - (b + 1) + 1) _ _ _ (by omega) fun _ _ => rfl]
    grind

/-- Take one term out of a sum. -/
theorem sum_remove (a b : Int) (f : Int → K) (j : Int) :
    sum (range a b) f =
      (if a ≤ j ∧ j < b then f j else 0) + ∑ i ∈ range a b, if i ≠ j then f i else 0 := by
  induction b using range_induction a with
  | empty b h => simp only [sum_empty _ _ _ h]; grind
  | step b h ih => simp only [sum_succ _ _ _ h]; grind

theorem sum_nonneg (h : ∀ i ∈ range a b, 0 ≤ f i) : 0 ≤ sum (range a b) f :=
  sum_zero (K := K) a b ▸ sum_le_sum h

theorem sum_eq_zero (h : ∀ i ∈ range a b, 0 = f i) : 0 = sum (range a b) f :=
  sum_zero (K := K) a b ▸ sum_congr h

theorem sum_extend (a b : Int) (f : Int → K) (c d : Int) (h : c ≤ a ∧ b ≤ d) :
    sum (range a b) f = ∑ i ∈ range c d, if a ≤ i ∧ i < b then f i else 0 := by
  by_cases a ≤ b
  · rw [sum_split c d _ a (by omega), sum_split a d _ b (by omega),
      ← sum_eq_zero (a := c) (b := a) (by grind [mem_range]),
      ← sum_eq_zero (a := b) (b := d) (by grind [mem_range]),
      sum_congr (f := fun i => if a ≤ i ∧ i < b then f i else 0) (g := f) (by grind [mem_range])]
    grind
  · rw [sum_empty a b f (by omega)]
    exact sum_eq_zero (by grind)

theorem term_le_sum (a b : Int) (f : Int → K) (h : ∀ i ∈ range a b, 0 ≤ f i) (j : Int) :
    a ≤ j ∧ j < b → f j ≤ sum (range a b) f := by
  have := sum_remove a b f j
  have := sum_nonneg (a := a) (b := b) (f := fun i => if i ≠ j then f i else 0) (by grind)
  grind

theorem terms_le_sum (a b : Int) (f : Int → K) (h : ∀ i ∈ range a b, 0 ≤ f i) (j k : Int) :
    a ≤ j ∧ j < b → a ≤ k ∧ k < b → j ≠ k → f j + f k ≤ sum (range a b) f := by
  have := sum_remove a b f j
  have := term_le_sum a b (fun i => if i ≠ j then f i else 0) (by grind) k
  grind

/-- A name for a positive term, if the sum is positive. -/
theorem positive_term (a b : Int) (f : Int → K) :
    ∃ w, 0 < sum (range a b) f → (a ≤ w ∧ w < b) ∧ 0 < f w := by
  obtain ⟨w, found⟩ := witness a b fun i => 0 < f i
  have := sum_le_sum (a := a) (b := b) (f := f) (g := fun _ => 0)
  have := sum_zero (K := K) a b
  exact ⟨w, by grind⟩

/-- Filling each place in turn, up to its limit, pours out the whole amount if there is room. -/
theorem sum_pour (a b : Int) (limit : Int → K) (amount : K) (h : ∀ i ∈ range a b, 0 ≤ limit i)
    (positive : 0 ≤ amount) :
    ∑ i ∈ range a b, larger 0 (smaller (limit i)
        (amount - (∑ j ∈ range a b, (if j < i then limit j else 0)))) =
      smaller amount (sum (range a b) limit) := by
  have earlier (i : Int) (hi : i ∈ range a b) :
      ∑ j ∈ range a b, (if j < i then limit j else 0) = sum (range a i) limit := by
    rw [sum_split a b _ i (by grind [mem_range]), sum_congr (g := limit) (by grind [mem_range]),
      ← sum_eq_zero (a := i) (b := b) (by grind [mem_range])]
    grind
  rw [sum_congr fun i hi => by rw [earlier i hi]]
  clear earlier
  induction b using range_induction a with
  | empty b h' => simp only [sum_empty _ _ _ h']; grind [smaller]
  | step b h' ih =>
    have := h b (by grind [mem_range])
    simp only [sum_succ _ _ _ h', ih fun i hi => h i (by grind [mem_range])]
    grind [larger, smaller]

theorem Integer.sum (h : ∀ i ∈ range a b, Integer (f i)) : Integer (sum (range a b) f) := by
  induction b using range_induction a with
  | empty b h' => exact sum_empty a b f h' ▸ numeral 0
  | step b h' ih =>
    rw [sum_succ _ _ _ h']
    exact (ih fun i hi => h i (by grind [mem_range])).add (h b (by grind [mem_range]))

/-- `total` is the sum of `f`. Adding and scaling these compares sums term by term. -/
def Total (a b : Int) (total : K) (f : Int → K) : Prop := total = sum (range a b) f

theorem total (a b : Int) (f : Int → K) : Total a b (sum (range a b) f) f := rfl

theorem Total.times {s : K} (h : Total a b s f) (c : K) : Total a b (c * s) fun i => c * f i := by
  rw [Total, sum_mul, h]

theorem Total.plus {s t : K} (h : Total a b s f) (h' : Total a b t g) :
    Total a b (s + t) fun i => f i + g i := by
  rw [Total, sum_add, h, h']

theorem Total.over {s : K} (h : Total a b s f) (c d : Int) (same : a = c ∧ b = d) :
    Total c d s f :=
  same.1 ▸ same.2 ▸ h

theorem Total.eq {s t : K} (h : Total a b s f) (h' : Total a b t g)
    (each : ∀ i ∈ range a b, f i = g i) : s = t := by
  rw [h, h', sum_congr each]

end Sums

end Reformal
