import Common

/-!
Linear models with integer coefficients, and a checker for proofs by multipliers that is itself
proved correct. The kernel runs the checker.
-/

namespace Reformal

open Lean (RArray)

variable {K : Type} [OrderedField K]

inductive Form where
  | const (c : Int)
  | term (coefficient : Int) (column : Nat) (rest : Form)

def Form.value (x : Nat → K) : Form → K
  | const c => c
  | term c j rest => c * x j + rest.value x

/-- Each row is at most zero. -/
structure Model where
  rows : RArray Form
  integer : RArray Bool
  /-- A bound on the columns that are integers. -/
  size : Nat

def Model.isInteger (m : Model) (j : Nat) : Bool := j.blt m.size && m.integer.get j

def Model.Feasible (m : Model) (x : Nat → K) : Prop :=
  (∀ i, (m.rows.get i).value x ≤ 0) ∧ ∀ j, m.isInteger j = true → Integer (x j)

/-- Minimise `cost / divisor`. -/
def Model.formulation (m : Model) (K : Type) [OrderedField K] (cost : Form) (divisor : K) :
    Formulation K where
  Params := Unit
  Vars := Nat → K
  assumptions _ := True
  feasible _ := m.Feasible
  cost _ x := cost.value x / divisor

/-- Rows in the variables of two models. -/
def Across (rows : RArray (Form × Form)) (x y : Nat → K) : Prop :=
  ∀ i, (rows.get i).1.value x + (rows.get i).2.value y ≤ 0

namespace Form

/-! The kernel runs bare recursors and `Int.add` several times faster than `match` and `+`. -/

/-- `total + k * form`, by merging columns that are in increasing order. -/
noncomputable def addMultiple (k : Int) (total form : Form) : Form :=
  form.rec (motive := fun _ => Form → Form)
    (fun c total => total.rec (fun d => const (d.add (k.mul c))) fun d i _ => term d i)
    (fun c j _ later total => total.rec (fun d => term (k.mul c) j (later (const d)))
      fun d i rest merged => (j.ble i).rec (term d i merged) <|
        (j.beq i).rec (term (k.mul c) j (later (term d i rest)))
          (term (d.add (k.mul c)) j (later rest)))
    total

/-- `divisor` times the form, with column `j` replaced by `images j / divisor`. -/
noncomputable def substitute (images : RArray Form) (divisor : Int) (form : Form) : Form :=
  form.rec (fun c => const (divisor.mul c)) fun c j _ rest => addMultiple c rest (images.get j)

/-- Whether it is a multiple of `divisor` at every feasible point. -/
def isMultiple (m : Model) (divisor : Int) : Form → Bool
  | const c => c % divisor == 0
  | term c j rest => c % divisor == 0 && m.isInteger j && rest.isMultiple m divisor

noncomputable def isBelow (limit : Int) (form : Form) : Bool :=
  form.rec (fun c => c.blt' limit) fun c _ _ rest => (c.beq' (.ofNat (nat_lit 0))).and' rest

variable (x : Nat → K)

theorem value_addMultiple (k : Int) (total f : Form) :
    (addMultiple k total f).value x = total.value x + k * f.value x := by
  induction f generalizing total with
  | const c =>
    induction total with
    | const d => show ((d + k * c : Int) : K) = _; grind [value]
    | term d i rest ih => show d * x i + (addMultiple k rest (const c)).value x = _; grind [value]
  | term c j later outer =>
    induction total with
    | const d =>
      show ((k * c : Int) : K) * x j + (addMultiple k (const d) later).value x = _
      grind [value]
    | term d i rest ih =>
      show value x ((j.ble i).rec (term d i (addMultiple k rest (term c j later))) <|
        (j.beq i).rec (term (k * c) j (addMultiple k (term d i rest) later))
          (term (d + k * c) j (addMultiple k rest later))) = _
      cases j.ble i <;> cases same : j.beq i <;> simp only [value, outer, ih] <;>
        grind [Nat.beq_eq]

theorem value_substitute (images : RArray Form) {divisor : Int} (h : (divisor : K) ≠ 0) (f : Form) :
    (f.substitute images divisor).value x =
      divisor * f.value fun j => (images.get j).value x / divisor := by
  induction f with
  | const c => show ((divisor * c : Int) : K) = _; grind [value]
  | term c j rest ih =>
    show (addMultiple c (rest.substitute images divisor) (images.get j)).value x = _
    simp only [value, value_addMultiple]; grind

theorem value_isBelow {limit : Int} {f : Form} (h : f.isBelow limit) : f.value x + 1 ≤ limit := by
  induction f with
  | const c => exact (cast_order K c limit).2.1 (by simpa [isBelow] using h)
  | term c j rest ih =>
    obtain ⟨rfl, below⟩ : c = 0 ∧ rest.isBelow limit := by simpa [isBelow] using h
    grind [value]

theorem value_isMultiple {m : Model} (hx : m.Feasible x) {divisor : Int} {f : Form}
    (h : f.isMultiple m divisor) : ∃ n : Int, f.value x = divisor * n := by
  induction f with
  | const c =>
    obtain ⟨n, rfl⟩ : divisor ∣ c := by simpa [isMultiple, Int.dvd_iff_emod_eq_zero] using h
    exact ⟨n, by grind [value]⟩
  | term c j rest ih =>
    obtain ⟨⟨⟨k, rfl⟩, whole⟩, others⟩ : (divisor ∣ c ∧ m.isInteger j) ∧ rest.isMultiple m divisor := by
      simpa [isMultiple, Int.dvd_iff_emod_eq_zero] using h
    obtain ⟨n, _⟩ := ih others
    obtain ⟨z, _⟩ := hx.2 j whole
    exact ⟨k * z + n, by grind [value]⟩

end Form

/-- Multiples of rows of the model, and of the cases that are assumed, the latest first. -/
inductive Uses where
  | done
  | row (multiplier index : Nat) (rest : Uses)
  | case (multiplier index : Nat) (rest : Uses)

inductive Reason where
  /-- `scale` times the target is at most the multiples; with `scale` zero, they are absurd. -/
  | sum (scale : Nat) (uses : Uses)
  /-- An integer is at most zero, or at least one. -/
  | split (form : Form) (below above : Reason)

noncomputable def Uses.subtract (m : Model) (cases : List Form) (start : Form) :
    Uses → Form
  | done => start
  | row k i rest => Form.addMultiple (-k) (rest.subtract m cases start) (m.rows.get i)
  | case k i rest => Form.addMultiple (-k) (rest.subtract m cases start) (cases.getD i (.const 0))

noncomputable def Reason.shows (m : Model) (target : Form) (cases : List Form) :
    Reason → Bool
  | sum scale uses =>
    (uses.subtract m cases (Form.addMultiple scale (.const 0) target)).isBelow
      (bif scale.beq 0 then 0 else 1)
  | split form below above =>
    form.isMultiple m 1 && below.shows m target (form :: cases) &&
      above.shows m target (Form.addMultiple (-1) (.const 1) form :: cases)

section Soundness

variable {m : Model} {x : Nat → K} (hx : m.Feasible x)
include hx

theorem Uses.le_subtract {cases : List Form} (hc : ∀ f ∈ cases, f.value x ≤ 0) (start : Form)
    (uses : Uses) : start.value x ≤ (uses.subtract m cases start).value x := by
  have step (k : Nat) (total f : Form) (h : f.value x ≤ 0) :
      total.value x ≤ (Form.addMultiple (-k) total f).value x := by
    have := (cast_le K 0 k).1 (by omega)
    have := (mul_sign ((k : Int) : K) (-f.value x)).1 (by grind) (by grind)
    rw [Form.value_addMultiple, Lean.Grind.Ring.intCast_neg]
    grind
  induction uses with
  | done => exact Std.le_refl _
  | row k i rest ih => exact Std.le_trans ih (step k _ _ (hx.1 i))
  | case k i rest ih =>
    refine Std.le_trans ih (step k _ _ ?_)
    rw [List.getD_eq_getElem?_getD]
    cases found : cases[i]? with
    | none => grind [Form.value]
    | some f => exact hc f (List.mem_of_getElem? found)

theorem Reason.sound {target : Form} {reason : Reason} {cases : List Form}
    (hc : ∀ f ∈ cases, f.value x ≤ 0) (h : reason.shows m target cases) : target.value x ≤ 0 := by
  induction reason generalizing cases with
  | sum scale uses =>
    have below := Form.value_isBelow x h
    have above := uses.le_subtract hx hc (Form.addMultiple scale (.const 0) target)
    rw [Form.value_addMultiple] at above
    cases scale with
    | zero => simp only [Nat.beq_refl, cond_true] at below; grind [Form.value]
    | succ n =>
      have := (cast_le K 1 (n + 1 : Nat)).1 (by omega)
      have := (mul_sign (((n + 1 : Nat) : Int) : K) (target.value x)).2 (by grind)
      simp only [Nat.beq, cond_false] at below
      generalize (((n + 1 : Nat) : Int) : K) = scale at *
      grind [Form.value]
  | split form below above first second =>
    simp only [shows, Bool.and_eq_true] at h
    obtain ⟨n, _⟩ := Form.value_isMultiple x hx h.1.1
    cases Integer.gap (x := form.value x) ⟨n, by grind⟩
    · exact first (by grind) h.1.2
    · exact second (by grind [Form.value_addMultiple, Form.value]) h.2

end Soundness

/-- Whether the test holds for each pair of leaves of two trees of one shape. -/
def allPairs {α β : Type} (test : α → β → Bool) : RArray α → RArray β → Bool
  | .leaf a, .leaf b => test a b
  | .branch _ l r, .branch _ l' r' => allPairs test l l' && allPairs test r r'
  | _, _ => false

theorem allPairs_get {α β : Type} {test : α → β → Bool} {s : RArray α} {t : RArray β}
    (h : allPairs test s t) (i : Nat) : ∃ b, test (s.get i) b := by
  rw [RArray.get_eq_getImpl]
  induction s generalizing t <;> cases t <;> grind [allPairs, RArray.getImpl]

/-- An affine map: column `j` becomes `images j / divisor`. -/
structure Map where
  images : RArray Form
  divisor : Int

def Map.apply (f : Map) (x : Nat → K) (j : Nat) : K := (f.images.get j).value x / f.divisor

/-- Whether the reason shows that `own` at a point, plus `other` at its image, is at most zero. -/
noncomputable def Map.shows (f : Map) (m : Model) (own other : Form) (reason : Reason) : Bool :=
  0 < f.divisor &&
    reason.shows m (Form.addMultiple f.divisor (other.substitute f.images f.divisor) own) []

def Map.keepsIntegers (f : Map) (m n : Model) : Bool :=
  0 < f.divisor &&
    (List.range n.size).all fun j => !n.isInteger j || (f.images.get j).isMultiple m f.divisor

variable {f : Map} {m n : Model} {x : Nat → K}

theorem Map.sound (hx : m.Feasible x) {own other : Form} (reason : Reason)
    (h : f.shows m own other reason) : own.value x + other.value (f.apply x) ≤ 0 := by
  simp only [shows, Bool.and_eq_true, decide_eq_true_eq] at h
  have := (cast_le K 1 f.divisor).1 h.1
  have shown := Reason.sound hx (by simp) h.2
  rw [Form.value_addMultiple, Form.value_substitute _ _ (by grind)] at shown
  change _ * other.value (f.apply x) + _ ≤ 0 at shown
  have := (mul_sign (f.divisor : K) (own.value x + other.value (f.apply x))).2 (by grind)
  grind

theorem Map.feasible (hx : m.Feasible x) (reasons : RArray Reason) (whole : f.keepsIntegers m n)
    (rows : allPairs (f.shows m (.const 0)) n.rows reasons) : n.Feasible (f.apply x) := by
  refine ⟨fun i => ?_, fun j hj => ?_⟩
  · obtain ⟨reason, h⟩ := allPairs_get rows i
    have := Map.sound hx reason h
    grind [Form.value]
  · simp only [keepsIntegers, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at whole
    have := (cast_le K 1 f.divisor).1 whole.1
    have inside : j < n.size := by grind [Model.isInteger, Nat.blt_eq]
    have multiple := whole.2 j (List.mem_range.2 inside)
    obtain ⟨z, _⟩ := Form.value_isMultiple x hx (by simpa [hj] using multiple)
    exact ⟨z, by have : (f.divisor : K) ≠ 0 := (by grind); unfold apply; grind⟩

theorem Map.forward (hx : m.Feasible x) {rows : RArray (Form × Form)} (reasons : RArray Reason)
    (h : allPairs (fun row => f.shows m row.1 row.2) rows reasons) : Across rows x (f.apply x) :=
  fun i => (allPairs_get h i).elim (Map.sound hx)

theorem Map.backward (hx : m.Feasible x) {rows : RArray (Form × Form)} (reasons : RArray Reason)
    (h : allPairs (fun row => f.shows m row.2 row.1) rows reasons) : Across rows (f.apply x) x :=
  fun i => (allPairs_get h i).elim fun reason h => by have := Map.sound hx reason h; grind

end Reformal
