package dev.kiln.kernel.bytecode;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.kiln.kernel.cell.Location;
import dev.kiln.kernel.compile.Compilation.CompiledClass;
import dev.kiln.kernel.loading.CellClassLoader;
import dev.kiln.kernel.loading.Slot;
import dev.kiln.kernel.naming.CellNames;
import dev.kiln.kernel.source.GeneratedSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;

/**
 * Takes what javac has compiled into a notebook's class loader. A loaded class never changes, so
 * values keep the definitions that they were made with. A nest that compiles to the same code as
 * before stays, with its instances and static fields. Any other gets a new name.
 */
public final class Linker {
  /**
   * What a compilation has added.
   *
   * @param slots the fields of the cell's variables, by name
   * @param withCarriedStatics the nests that have taken over static fields
   * @param resetFields the static fields whose values could not be kept
   */
  public record Linked(
      Map<String, Slot> slots, Set<String> withCarriedStatics, List<String> resetFields) {}

  private final CellClassLoader loader;
  private final Instrumenter instrumenter;
  private final Predicate<String> isReserved;
  private final SerialVersions serialVersions;
  private final CarriedStatics statics;
  private final SourceLines lines;
  private final Map<String, Nest> current = new HashMap<>();
  private final List<Nest> replacedTypes = new ArrayList<>();
  private final Map<String, byte[]> classFiles = new HashMap<>();

  /** A variable keeps one field for as long as its name and type are the same. */
  private final Map<String, Slot> slotsByDeclaration = new HashMap<>();

  /** {@code isReserved} tells the declared names that a type can't have in the JVM. */
  public Linker(
      CellClassLoader loader,
      Instrumenter instrumenter,
      SourceLines lines,
      Predicate<String> isReserved) {
    this.loader = loader;
    this.instrumenter = instrumenter;
    this.lines = lines;
    this.isReserved = isReserved;
    serialVersions = new SerialVersions(loader.shared());
    statics = new CarriedStatics(loader, classFiles::get);
  }

  /** The nest that has a name for the compiler now. */
  public Optional<Nest> current(String sourceName) {
    return Optional.ofNullable(current.get(sourceName));
  }

  /** The view for a compilation that has some nests as source, and replaces some. */
  public CompilerView view(Set<String> inSource, Set<String> replaced) {
    Map<Boolean, List<Nest>> byFate =
        current.values().stream()
            .collect(Collectors.partitioningBy(nest -> replaced.contains(nest.sourceName())));
    return new CompilerView(
        requireNonNull(byFate.get(false)),
        Stream.concat(replacedTypes.stream(), requireNonNull(byFate.get(true)).stream()).toList(),
        inSource,
        loader.shared());
  }

  /**
   * The nests that have other code than before, or that use such a nest. {@code replaced} are taken
   * to.
   */
  public Set<String> changedIn(
      Map<String, CompiledClass> compiled, CompilerView view, Set<String> replaced) {
    Map<String, List<String>> nests = nestsOf(compiled);
    Set<String> changed =
        nests.keySet().stream()
            .filter(top -> replaced.contains(top) || !current.containsKey(top))
            .collect(Collectors.toCollection(HashSet::new));
    for (int known = -1; known < changed.size() && changed.size() < nests.size(); ) {
      known = changed.size();
      Map<String, ClassNode> types =
          rename(compiled, view, nests, trialNames(changed), new HashMap<>());
      nests.forEach(
          (top, members) -> {
            if (!changed.contains(top)
                && !hasSameCode(
                    requireNonNull(current.get(top)), members.stream().map(types::get).toList())) {
              changed.add(top);
            }
          });
    }
    return changed;
  }

  /**
   * The fields that the cell's variables would get, by name. A new one's holder has a name that no
   * class has.
   */
  public Map<String, Slot> slotsOf(
      Map<String, CompiledClass> compiled, CompilerView view, Set<String> changed) {
    Map<String, Slot> slots = new HashMap<>();
    rename(compiled, view, nestsOf(compiled), trialNames(changed), slots);
    return slots;
  }

  /**
   * Loads the changed nests.
   *
   * @param keepsStatics tells the nests whose source is as it was
   */
  public Linked link(
      Map<String, CompiledClass> compiled,
      CompilerView view,
      Set<String> changed,
      Predicate<String> keepsStatics) {
    Map<String, List<String>> nests = nestsOf(compiled);
    Map<String, String> names = new HashMap<>();
    nests
        .keySet()
        .forEach(top -> names.put(top, changed.contains(top) ? newNameFor(top) : nameOf(top)));
    Map<String, Slot> slots = new HashMap<>();
    Map<String, ClassNode> types = rename(compiled, view, nests, names::get, slots);
    noteLines(compiled, types);

    Map<ClassNode, byte[]> batch = new LinkedHashMap<>();
    Map<ClassNode, String> predecessors = new HashMap<>();
    for (String top : changed) {
      List<String> members = requireNonNull(nests.get(top));
      Optional<Nest> earlier = current(top).filter(nest -> keepsStatics.test(top));
      for (String member : members) {
        ClassNode type = requireNonNull(types.get(member));
        batch.put(type, requireNonNull(compiled.get(member)).bytes());
        earlier
            .map(nest -> nest.name() + member.substring(top.length()))
            .filter(classFiles::containsKey)
            .ifPresent(name -> predecessors.put(type, name));
      }
      retire(top);
      add(top, requireNonNull(names.get(top)), members.stream().map(types::get).toList());
    }
    List<ClassNode> loading = List.copyOf(batch.keySet());
    List<String> resetFields = new ArrayList<>();
    serialVersions.apply(loading, batch::get);
    instrumenter.load(
        loading,
        () ->
            predecessors.forEach(
                (type, earlier) -> resetFields.addAll(statics.carry(type, earlier))));
    if (loading.stream().anyMatch(type -> !CellNames.isHolder(type.name))) {
      publishNames();
    }
    Set<String> carried =
        changed.stream()
            .filter(
                top ->
                    requireNonNull(nests.get(top)).stream()
                        .anyMatch(
                            member -> statics.carries(requireNonNull(types.get(member)).name)))
            .collect(toSet());
    return new Linked(slots, carried, resetFields);
  }

  /** Takes a nest out of use, as when it no longer compiles. */
  public void retire(String sourceName) {
    Optional.ofNullable(current.remove(sourceName))
        .filter(Nest::isType)
        .ifPresent(replacedTypes::add);
  }

  private void add(String sourceName, String name, List<ClassNode> members) {
    Map<String, byte[]> files = new HashMap<>();
    Set<String> variables = new HashSet<>();
    for (ClassNode type : members) {
      if (CellNames.isCellClass(type.name)) {
        ClassFiles.staticFieldsOf(type)
            .forEach(
                field ->
                    slotsByDeclaration.put(declarationOf(field), new Slot(type.name, field.name)));
        // No later cell can name anything else in it.
        if (ClassFiles.staticFieldsOf(type).isEmpty()) {
          return;
        }
      }
      files.put(type.name, ClassFiles.write(type));
      variableUsesIn(type).forEach(use -> variables.add(use.name));
    }
    classFiles.putAll(files);
    current.put(sourceName, new Nest(sourceName, name, files, variables));
  }

  /**
   * The classes under their names in the JVM, by their names for the compiler. Fills {@code slots}.
   */
  private Map<String, ClassNode> rename(
      Map<String, CompiledClass> compiled,
      CompilerView view,
      Map<String, List<String>> nests,
      UnaryOperator<String> topNames,
      Map<String, Slot> slots) {
    Map<String, String> names = new HashMap<>();
    nests.forEach(
        (top, members) ->
            members.forEach(
                member -> names.put(member, topNames.apply(top) + member.substring(top.length()))));
    Renamer renamer =
        new Renamer(name -> requireNonNullElse(names.get(name), view.loadedNameOf(name)));
    Map<String, ClassNode> types = new HashMap<>();
    compiled.forEach((name, file) -> types.put(name, renamer.apply(file.bytes(), 0)));
    types.values().forEach(LambdaDeserializer::remove);
    types.forEach(
        (name, type) -> {
          if (CellNames.isCellClass(name.substring(name.lastIndexOf('/') + 1))) {
            shareSlots(type, types.values(), slots);
          }
        });
    return types;
  }

  private void shareSlots(ClassNode cell, Collection<ClassNode> all, Map<String, Slot> slots) {
    ClassFiles.staticFieldsOf(cell)
        .forEach(
            field ->
                slots.put(
                    field.name,
                    slotsByDeclaration.getOrDefault(
                        declarationOf(field), new Slot(cell.name, field.name))));
    cell.fields.removeIf(field -> slotsByDeclaration.containsKey(declarationOf(field)));
    all.stream()
        .flatMap(Linker::staticUsesIn)
        .filter(use -> use.owner.equals(cell.name) && slots.containsKey(use.name))
        .forEach(use -> use.owner = requireNonNull(slots.get(use.name)).holder());
  }

  private void noteLines(Map<String, CompiledClass> compiled, Map<String, ClassNode> types) {
    Map<GeneratedSource, List<Location>> places = new HashMap<>();
    types.forEach(
        (name, type) -> {
          GeneratedSource source = requireNonNull(compiled.get(name)).source();
          byte[] loaded = classFiles.get(type.name);
          if (source != null) {
            lines.put(
                loaded == null ? type : ClassFiles.parse(loaded, 0),
                type,
                places.computeIfAbsent(source, GeneratedSource::placesOfLines));
          }
        });
  }

  private void publishNames() {
    Map<String, String> names = new HashMap<>();
    current.values().stream()
        .filter(Nest::isType)
        .forEach(
            nest ->
                nest.classFiles()
                    .keySet()
                    .forEach(
                        name ->
                            names.put(
                                declaredNameOf(nest.sourceNameOf(name)).replace('/', '.'),
                                name.replace('/', '.'))));
    loader.setCurrentNames(names);
  }

  private UnaryOperator<String> trialNames(Set<String> changed) {
    return top -> changed.contains(top) ? "new/" + top : nameOf(top);
  }

  private String nameOf(String sourceName) {
    return requireNonNull(current.get(sourceName)).name();
  }

  private String newNameFor(String sourceName) {
    String declared = declaredNameOf(sourceName);
    if (CellNames.isHolder(declared)) {
      return CellNames.isCellClass(declared)
          ? declared
          : declared + "$" + loader.shared().nextNumber();
    }
    String dotted = declared.replace('/', '.');
    return loader
        .shared()
        .claimName(
            declared,
            isReserved.test(dotted) || loader.shared().classPath().outline(dotted).isPresent());
  }

  private static String declaredNameOf(String sourceName) {
    return CellNames.packageOf(sourceName).equals(CellNames.PACKAGE)
        ? sourceName.substring(CellNames.PACKAGE.length() + 1)
        : sourceName;
  }

  /** The names of the classes in each top-level one. */
  private static Map<String, List<String>> nestsOf(Map<String, CompiledClass> compiled) {
    return compiled.keySet().stream()
        .sorted()
        .collect(
            Collectors.groupingBy(
                name ->
                    requireNonNullElse(
                        ClassFiles.parse(
                                requireNonNull(compiled.get(name)).bytes(), ClassReader.SKIP_CODE)
                            .nestHostClass,
                        name)));
  }

  /** Line numbers and the names of local variables don't count. */
  private static boolean hasSameCode(Nest nest, List<ClassNode> members) {
    UnaryOperator<byte[]> code =
        classFile -> ClassFiles.write(ClassFiles.parse(classFile, ClassReader.SKIP_DEBUG));
    return members.size() == nest.classFiles().size()
        && members.stream()
            .allMatch(
                type ->
                    nest.classFiles().containsKey(type.name)
                        && Arrays.equals(
                            code.apply(nest.classFiles().get(type.name)),
                            code.apply(ClassFiles.write(type))));
  }

  private static String declarationOf(FieldNode field) {
    return field.name + " " + requireNonNullElse(field.signature, field.desc) + " " + field.access;
  }

  private static Stream<FieldInsnNode> variableUsesIn(ClassNode type) {
    return staticUsesIn(type).filter(use -> CellNames.isCellClass(use.owner));
  }

  private static Stream<FieldInsnNode> staticUsesIn(ClassNode type) {
    return type.methods.stream()
        .flatMap(method -> Arrays.stream(method.instructions.toArray()))
        .filter(use -> use.getOpcode() == Opcodes.GETSTATIC || use.getOpcode() == Opcodes.PUTSTATIC)
        .map(FieldInsnNode.class::cast);
  }
}
