package dev.kiln.kernel.bytecode;

import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Gives classes other names. */
final class Renamer extends Remapper {
  private final UnaryOperator<String> names;

  /** {@code names} maps internal names. */
  Renamer(UnaryOperator<String> names) {
    super(Opcodes.ASM9);
    this.names = names;
  }

  ClassNode apply(byte[] classFile, int options) {
    ClassNode renamed = new ClassNode();
    new ClassReader(classFile).accept(new ClassRemapper(renamed, this), options);
    return renamed;
  }

  @Override
  public String map(String name) {
    return names.apply(name);
  }

  /** Only packages change. */
  @Override
  public String mapInnerClassName(String name, String owner, String innerName) {
    return innerName;
  }

  /** From Java 21 on, a switch over a sealed type names its enums in text. */
  @Override
  public Object mapValue(Object value) {
    if (value instanceof ConstantDynamic constant
        && constant.getDescriptor().equals("Ljava/lang/constant/ClassDesc;")
        && constant.getBootstrapMethodArgumentCount() == 2
        && constant.getBootstrapMethodArgument(1) instanceof String name) {
      return new ConstantDynamic(
          constant.getName(),
          constant.getDescriptor(),
          constant.getBootstrapMethod(),
          constant.getBootstrapMethodArgument(0),
          map(name.replace('.', '/')).replace('/', '.'));
    }
    return super.mapValue(value);
  }
}
