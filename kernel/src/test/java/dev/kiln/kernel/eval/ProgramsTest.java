package dev.kiln.kernel.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kiln.kernel.testing.JavaNotebook;
import dev.kiln.kernel.testing.Rows;
import dev.kiln.kernel.testing.TestNotebook;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;

/**
 * Whole source files, imports and names, as a compiled program has them. In a row, ¶ parts the
 * cells.
 */
class ProgramsTest {
  @RegisterExtension static final TestNotebook NOTEBOOK = new JavaNotebook();

  @ParameterizedTest
  @Rows(
"""
/* Licence. */ package com.shop; import java.util.*; @Deprecated public final class Till { static int sum(int... all) { return Arrays.stream(all).sum(); } } ¶ Till.sum(1, 2) + Till.class.getName() ⇒ 3com.shop.Till
package a.b; public class Twin { public static int n() { return 1; } } ¶ package a.c; public class Twin { public static int n() { return 2; } } ¶ a.b.Twin.n() + "" + Twin.n() ⇒ 12
package a.d; public class Same { public static int n() { return 1; } } ¶ package a.e; public class Same {} ¶ import a.d.Same; ¶ Same.n() ⇒ 1
package app; import lib.Util; public class Uses { public static int n() { return Util.n(); } } ¶ package lib; public class Util { public static int n() { return 5; } } ¶ Uses.n() ⇒ 5
package kin; class Base { int hidden = 1; int n() { return 1; } } ¶ package kin; class Kid extends Base { int n() { return 2; } } ¶ package kin; class Kid extends Base { int n() { return 3 + hidden; } } ¶ ((Base) new Kid()).n() ⇒ 4
record Named(int n) { enum In { A } } ¶ Named.class.getName() + " " + Named.In.class.getName() + " " + Class.forName("Named").getSimpleName() ⇒ Named Named$In Named
record Again(int a) {} ¶ record Again(int a, int b) {} ¶ new Again(1, 2) + " " + (Class.forName("Again") == Again.class) ⇒ Again[a=1, b=2] true
class Limits { static final int MAX = 1; } int twiceMax() { return 2 * Limits.MAX; } ¶ class Limits { static final int MAX = 4; } ¶ twiceMax() ⇒ 8
int fee() { return 1; } class Cart { static int items; static int total() { return items * fee(); } } Cart.items = 5; ¶ int fee() { return 2; } ¶ Cart.total() ⇒ 10
import java.sql.*; ¶ Date.valueOf("2020-01-02").getClass().getName() ⇒ java.sql.Date
import static java.lang.Math.*; enum Side { LEFT } ¶ import static Side.*; ¶ max(1, 2) + "" + LEFT ⇒ 2LEFT
class Stack { int depth = 3; } ¶ new Stack().depth ⇒ 3
class Rate { static final int N = 2; } class Derived { static int twice = Rate.N * 2; static final List<Integer> ALL = List.of(Rate.N); static final List<Integer> LOG = new ArrayList<>(); } Derived.LOG.add(1); ¶ class Rate { static final int N = 3; } ¶ Derived.twice ¶ class Rate { static final int N = 4; } ¶ "" + Derived.twice + Derived.ALL + Derived.LOG ⇒ 8[4][1]
import static java.lang.Math.*; ¶ import static java.util.Collections.*; ¶ max(1, 2) + max(List.of(3)) ⇒ 5
import static java.lang.Math.*; ¶ int min = 4; ¶ min(min, 3) ⇒ 3
import java.util.Date; String kind(Date day) { return Date.class.getName(); } ¶ import java.sql.Date; String kind(int n) { return Date.class.getName(); } ¶ kind(new java.util.Date()) + kind(1) ⇒ java.util.Datejava.sql.Date
var point = new Object() { int x = 4; }; ¶ point.x ⇒ 4
var mixed = List.of(1, 2.5); ¶ mixed.get(1).intValue() ⇒ 2
import lombok.*; @Value @Builder class Pet { String name; int legs; } ¶ Pet.builder().name("Rex").legs(4).build() ⇒ Pet(name=Rex, legs=4)
record Kept(String text) implements Serializable {} var bytes = new ByteArrayOutputStream(); new ObjectOutputStream(bytes).writeObject(new Kept[] {new Kept("a")}); ¶ record Kept(String text) implements Serializable { int size() { return 1; } } ¶ ((Kept[]) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject())[0].size() ⇒ 1
class Tools { static String toString(Object any) { return "mine"; } static int both() { return hash(1); } static int hash(int n) { return n; } } ¶ import static java.util.Objects.*; ¶ import static Tools.*; ¶ hash(7) + " " + isNull(1) ⇒ 7 false
""")
  void cellsMeanWhatAProgramDoes(String cells, String result) {
    List<String> values = Arrays.stream(cells.split("¶")).map(NOTEBOOK::value).toList();
    assertThat(values).last().isEqualTo(result);
  }

  @ParameterizedTest
  @Rows(
"""
package one; class A {} package two; class B {} ⇒ A cell can have one package
import no.such.Thing; ⇒ package no.such does not exist
@NoSuchNote class Noted {} new Noted() ⇒ NoSuchNote
return; ⇒ return can't stand outside a method
""")
  void whatIsNoProgramIsRefusedByName(String cell, String told) {
    assertThat(NOTEBOOK.error(cell)).contains(told).doesNotContain("$");
  }

  @Test
  void anErrorInAFileNamesItsLine() {
    String label =
        NOTEBOOK
            .run(
                "/* 1\n * 2 */\npackage lines;\n\npublic class Fails {\n  public static int n() { return 1 / 0; }\n}")
            .label();
    assertThat(NOTEBOOK.error("Fails.n()"))
        .contains("at " + label + " line 6: public static int n()");
  }
}
