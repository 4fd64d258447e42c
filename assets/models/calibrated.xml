<mujoco model="calibrated">
  <!-- Generated from an anatomy table. Figures from FlyMimic (Apache-2.0): Özdil et al., Musculoskeletal simulation of limb movement biomechanics in Drosophila melanogaster, arXiv:2509.06426. Muscles calibrated by flyleg-envs. -->
  <compiler angle="radian" fusestatic="true" inertiafromgeom="false" />
  <option timestep="0.0001" gravity="0 0 -9801">
    <flag contact="disable" island="disable" />
  </option>
  <statistic extent="4.56" />
  <visual>
    <global azimuth="-110" elevation="-10" />
    <headlight ambient="0.5 0.5 0.5" diffuse="0.55 0.55 0.55" specular="0.1 0.1 0.1" />
    <quality numslices="16" numstacks="10" />
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="1 1 1" rgb2="0.85 0.88 0.92" width="32" height="32" />
  </asset>
  <default>
    <joint armature="0.0005" damping="0.02" stiffness="0.4" />
    <geom contype="0" conaffinity="0" />
    <site size="0.00912" group="3" />
    <tendon width="0.010364" rgba="0.75 0.2 0.2 1" />
  </default>
  <worldbody>
    <body name="thorax" pos="0 0 4" quat="1 0.00039815 0 0">
      <inertial pos="-0.494322 0.00632413 -0.092333" mass="0.000764745" diaginertia="0.000132741 0.000147879 0.000130565" />
      <body name="coxa" pos="-0.1306 0.1995 -0.2305" quat="1 0 0 0">
        <inertial pos="0.00455966 -0.0113278 -0.215003" mass="9.73852e-06" diaginertia="1.82146e-07 1.82938e-07 3.66796e-08" />
        <joint name="coxa_yaw" axis="1 0 0" range="-0.597 0.2745" limited="false" springref="-0.11" />
        <joint name="coxa_pitch" axis="0 1 0" range="-0.5783 0.7375" limited="false" springref="0.35" />
        <joint name="coxa_roll" axis="0 0 1" range="0.1436 0.6236" limited="true" springref="0.5" />
        <body name="trochanter" pos="-0.002 0.015 -0.4402" quat="1 0 0 0">
          <inertial pos="-0.0136337 0.0341937 -0.0160004" mass="1.70307e-06" diaginertia="4.86831e-09 3.4135e-09 4.75181e-09" />
          <joint name="trochanter_yaw" axis="1 0 0" range="-1.196 0.2745" limited="false" springref="-0.1" />
          <joint name="trochanter_pitch" axis="0 1 0" range="-3.242 -1.217" limited="false" springref="-2.8" />
          <joint name="trochanter_roll" axis="0 0 1" range="-0.2745 1.384" limited="false" springref="0" />
          <body name="femur" pos="-0.01994 0.07244 -0.06238" quat="1 0 0 0">
            <inertial pos="-0.00581711 0.0635589 -0.27996" mass="1.2483e-05" diaginertia="4.1473e-07 4.01495e-07 4.64816e-08" />
            <site name="landmark_femur" />
            <body name="tibia" pos="-0.01982 0.1003 -0.5661" quat="1 0 0 0">
              <inertial pos="0.0289105 -0.00239717 -0.245561" mass="4.51507e-06" diaginertia="1.24206e-07 1.24763e-07 6.26811e-09" />
              <joint name="tibia_pitch" axis="0 1 0" range="0.4789 2.502" limited="true" springref="2" />
              <site name="landmark_tibia" />
              <body name="tarsus1" pos="0.01915 -0.01293 -0.51" quat="1 0 0 0">
                <inertial pos="-0.00414801 -0.00898333 -0.116831" mass="1.19008e-06" diaginertia="6.25046e-09 6.09661e-09 1.04328e-09" />
                <site name="landmark_tarsus1" />
                <body name="tarsus2" pos="-0.0002464 -0.0194 -0.2175" quat="1 0 0 0">
                  <inertial pos="-0.00616755 -0.00734805 -0.085785" mass="5.14227e-07" diaginertia="1.18427e-09 1.17926e-09 2.96167e-10" />
                  <body name="tarsus3" pos="-0.002981 -0.01951 -0.1549" quat="1 0 0 0">
                    <inertial pos="-0.00486664 -0.00132481 -0.0549736" mass="2.45481e-07" diaginertia="2.89037e-10 2.89483e-10 9.657e-11" />
                    <body name="tarsus4" pos="-0.002051 -0.009805 -0.09654" quat="1 0 0 0">
                      <inertial pos="-0.000706051 -0.000287795 -0.0481465" mass="1.70147e-07" diaginertia="1.54073e-10 1.54176e-10 5.30819e-11" />
                      <body name="tarsus5" pos="0.0007281 -0.009863 -0.08672" quat="1 0 0 0">
                        <inertial pos="-0.00519861 -0.00486737 -0.0478948" mass="3.03069e-07" diaginertia="3.39673e-10 3.53043e-10 1.55482e-10" />
                        <site name="landmark_tarsus5" />
                        <geom type="capsule" fromto="0 0 0 0 -0.01 -0.09" size="0.022" rgba="0.8 0.55 0.2 1" />
                      </body>
                      <geom type="capsule" fromto="0 0 0 0.000728 -0.00986 -0.0867" size="0.022" rgba="0.8 0.55 0.2 1" />
                    </body>
                    <geom type="capsule" fromto="0 0 0 -0.00205 -0.0098 -0.0965" size="0.023" rgba="0.8 0.55 0.2 1" />
                  </body>
                  <geom type="capsule" fromto="0 0 0 -0.00298 -0.0195 -0.155" size="0.025" rgba="0.8 0.55 0.2 1" />
                </body>
                <geom type="capsule" fromto="0 0 0 -0.000246 -0.0194 -0.217" size="0.028" rgba="0.8 0.55 0.2 1" />
              </body>
              <geom type="capsule" fromto="0 0 0 0.0192 -0.0129 -0.51" size="0.038" rgba="0.8 0.55 0.2 1" />
              <site name="tibia_flexor_2" pos="-0.0201968 0.00924327 -0.0191168" />
              <site name="tibia_extensor_2" pos="0.0432177 0.00259577 0.00652365" />
            </body>
            <geom type="capsule" fromto="0 0 0 -0.0198 0.1 -0.566" size="0.06" rgba="0.8 0.55 0.2 0.35" />
            <site name="tibia_flexor_0" pos="-0.0459285 0.0487525 -0.0862272" />
            <site name="tibia_flexor_1" pos="-0.0222317 0.107692 -0.53807" />
            <site name="tibia_extensor_0" pos="0.0190356 0.0423215 -0.0945282" />
            <site name="tibia_extensor_1" pos="0.0261646 0.107719 -0.596741" />
          </body>
          <geom type="capsule" fromto="0 0 0 -0.0199 0.0724 -0.0624" size="0.05" rgba="0.8 0.55 0.2 0.35" />
          <site name="trochanter_flexor_b_2" pos="-0.0119928 0.00517373 -0.0203629" />
          <site name="sterno_tergo_trochanter_extensor_a_2" pos="0.0166309 0.00110553 0.0175769" />
          <site name="sterno_tergo_trochanter_extensor_b_2" pos="-0.00160933 -0.0303174 0.0339854" />
          <site name="accessory_trochanter_flexor_1" pos="-0.0117467 -0.0185046 -0.0231619" />
          <site name="trochanter_extensor_1" pos="0.00637735 0.0197605 -0.00140772" />
          <site name="trochanter_flexor_a_1" pos="-0.016785 -0.00483366 -0.0496734" />
        </body>
        <geom type="capsule" fromto="0 0 0 -0.002 0.015 -0.44" size="0.085" rgba="0.8 0.55 0.2 0.35" />
        <site name="tergopleural_promotor_a_2" pos="0.0335408 -0.0494683 0.0435898" />
        <site name="tergopleural_promotor_b_2" pos="0.0237806 -0.0143021 0.00411152" />
        <site name="pleural_remotor_and_abductor_1" pos="-0.00587971 0.0668815 -0.00847375" />
        <site name="pleural_promotor_1" pos="0.0317015 -0.0253801 -0.00911825" />
        <site name="sternal_anterior_rotator_1" pos="-0.00140624 -0.0326679 -0.0874695" />
        <site name="sternal_posterior_rotator_1" pos="-0.0305317 0.0495447 -0.0557442" />
        <site name="sternal_adductor_1" pos="0.00986319 -0.0695547 -0.110735" />
        <site name="trochanter_flexor_b_0" pos="0.0141577 -0.0626905 -0.148002" />
        <site name="trochanter_flexor_b_1" pos="0.00987167 -0.00796367 -0.319436" />
        <site name="sterno_tergo_trochanter_extensor_a_0" pos="-0.0314364 0.0522361 -0.132213" />
        <site name="sterno_tergo_trochanter_extensor_a_1" pos="-0.029946 0.018212 -0.369811" />
        <site name="sterno_tergo_trochanter_extensor_b_0" pos="-0.0206422 -0.0646645 -0.177058" />
        <site name="sterno_tergo_trochanter_extensor_b_1" pos="-0.0415756 -0.000869747 -0.3683" />
        <site name="accessory_trochanter_flexor_0" pos="-0.0231875 0.0484388 -0.212154" />
        <site name="trochanter_extensor_0" pos="-0.0419523 0.0352143 -0.344076" />
        <site name="trochanter_flexor_a_0" pos="0.0390337 0.0193315 -0.0564679" />
      </body>
      <site name="origin" pos="-0.1306 0.1995 -0.2305" />
      <camera name="leg" pos="1.3742 3.3915 -0.3445" xyaxes="-1 0.35 0 -0.05 -0.14 1" fovy="42" />
      <geom type="ellipsoid" pos="-0.47 0 -0.03" euler="0 0 0" size="0.56 0.43 0.46" rgba="0.72 0.55 0.3 0.35" />
      <geom type="ellipsoid" pos="-1.5 0 -0.22" euler="0 -0.2 0" size="0.66 0.38 0.36" rgba="0.55 0.4 0.22 1" />
      <geom type="ellipsoid" pos="0.29 0 0.02" euler="0 0 0" size="0.21 0.33 0.29" rgba="0.72 0.55 0.3 1" />
      <geom type="ellipsoid" pos="0.29 0.27 0.04" euler="0 0 0" size="0.16 0.12 0.22" rgba="0.62 0.16 0.1 1" />
      <geom type="ellipsoid" pos="0.29 -0.27 0.04" euler="0 0 0" size="0.16 0.12 0.22" rgba="0.62 0.16 0.1 1" />
      <geom type="capsule" fromto="0.48 0.08 0.1 0.54 0.09 -0.03" size="0.04" rgba="0.55 0.4 0.22 1" />
      <geom type="capsule" fromto="0.48 -0.08 0.1 0.54 -0.09 -0.03" size="0.04" rgba="0.55 0.4 0.22 1" />
      <geom type="capsule" fromto="0.33 0 -0.2 0.38 0 -0.36" size="0.08" rgba="0.72 0.55 0.3 1" />
      <geom type="ellipsoid" pos="-1.5 0.32 0.33" euler="-0.5 0.03 -0.08" size="1.05 0.36 0.012" rgba="0.72 0.8 0.88 0.55" />
      <geom type="ellipsoid" pos="-1.5 -0.32 0.33" euler="0.5 0.03 0.08" size="1.05 0.36 0.012" rgba="0.72 0.8 0.88 0.55" />
      <geom type="capsule" fromto="-0.13 -0.18 -0.25 -0.1 -0.25 -0.68" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.1 -0.25 -0.68 0.4 -0.55 -0.7" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="0.4 -0.55 -0.7 0.55 -0.7 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.53 0.13 -0.45 -0.6 0.2 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.6 0.2 -0.66 -0.72 0.85 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.72 0.85 -0.55 -0.85 1.1 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.53 -0.13 -0.45 -0.6 -0.2 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.6 -0.2 -0.66 -0.72 -0.85 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.72 -0.85 -0.55 -0.85 -1.1 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.75 0.09 -0.42 -0.87 0.16 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.87 0.16 -0.66 -1.45 0.65 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-1.45 0.65 -0.55 -1.9 0.85 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.75 -0.09 -0.42 -0.87 -0.16 -0.66" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-0.87 -0.16 -0.66 -1.45 -0.65 -0.55" size="0.026" rgba="0.82 0.77 0.68 1" />
      <geom type="capsule" fromto="-1.45 -0.65 -0.55 -1.9 -0.85 -1.45" size="0.026" rgba="0.82 0.77 0.68 1" />
      <site name="tergopleural_promotor_a_0" pos="-0.121886 0.248458 -0.0839323" />
      <site name="tergopleural_promotor_a_1" pos="-0.0599695 0.202535 -0.150714" />
      <site name="tergopleural_promotor_b_0" pos="-0.0283035 0.173201 0.104515" />
      <site name="tergopleural_promotor_b_1" pos="-0.0518101 0.199748 -0.144181" />
      <site name="pleural_remotor_and_abductor_0" pos="-0.141374 0.363748 -0.0118701" />
      <site name="pleural_promotor_0" pos="-0.0795479 0.0855978 -0.187911" />
      <site name="sternal_anterior_rotator_0" pos="-0.110768 0.00280632 -0.261807" />
      <site name="sternal_posterior_rotator_0" pos="-0.201265 0.158394 -0.220778" />
      <site name="sternal_adductor_0" pos="-0.224636 0.0109848 -0.288309" />
    </body>
  </worldbody>
  <tendon>
    <spatial name="tergopleural_promotor_a">
      <site site="tergopleural_promotor_a_0" />
      <site site="tergopleural_promotor_a_1" />
      <site site="tergopleural_promotor_a_2" />
    </spatial>
    <spatial name="tergopleural_promotor_b">
      <site site="tergopleural_promotor_b_0" />
      <site site="tergopleural_promotor_b_1" />
      <site site="tergopleural_promotor_b_2" />
    </spatial>
    <spatial name="pleural_remotor_and_abductor">
      <site site="pleural_remotor_and_abductor_0" />
      <site site="pleural_remotor_and_abductor_1" />
    </spatial>
    <spatial name="pleural_promotor">
      <site site="pleural_promotor_0" />
      <site site="pleural_promotor_1" />
    </spatial>
    <spatial name="sternal_anterior_rotator">
      <site site="sternal_anterior_rotator_0" />
      <site site="sternal_anterior_rotator_1" />
    </spatial>
    <spatial name="sternal_posterior_rotator">
      <site site="sternal_posterior_rotator_0" />
      <site site="sternal_posterior_rotator_1" />
    </spatial>
    <spatial name="sternal_adductor">
      <site site="sternal_adductor_0" />
      <site site="sternal_adductor_1" />
    </spatial>
    <spatial name="trochanter_flexor_b">
      <site site="trochanter_flexor_b_0" />
      <site site="trochanter_flexor_b_1" />
      <site site="trochanter_flexor_b_2" />
    </spatial>
    <spatial name="sterno_tergo_trochanter_extensor_a">
      <site site="sterno_tergo_trochanter_extensor_a_0" />
      <site site="sterno_tergo_trochanter_extensor_a_1" />
      <site site="sterno_tergo_trochanter_extensor_a_2" />
    </spatial>
    <spatial name="sterno_tergo_trochanter_extensor_b">
      <site site="sterno_tergo_trochanter_extensor_b_0" />
      <site site="sterno_tergo_trochanter_extensor_b_1" />
      <site site="sterno_tergo_trochanter_extensor_b_2" />
    </spatial>
    <spatial name="accessory_trochanter_flexor">
      <site site="accessory_trochanter_flexor_0" />
      <site site="accessory_trochanter_flexor_1" />
    </spatial>
    <spatial name="trochanter_extensor">
      <site site="trochanter_extensor_0" />
      <site site="trochanter_extensor_1" />
    </spatial>
    <spatial name="trochanter_flexor_a">
      <site site="trochanter_flexor_a_0" />
      <site site="trochanter_flexor_a_1" />
    </spatial>
    <spatial name="tibia_flexor">
      <site site="tibia_flexor_0" />
      <site site="tibia_flexor_1" />
      <site site="tibia_flexor_2" />
    </spatial>
    <spatial name="tibia_extensor">
      <site site="tibia_extensor_0" />
      <site site="tibia_extensor_1" />
      <site site="tibia_extensor_2" />
    </spatial>
  </tendon>
  <actuator>
    <general name="tergopleural_promotor_a" tendon="tergopleural_promotor_a" ctrlrange="0.0001 1" lengthrange="0.1348231261726664 0.19663648826374963" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.8478503622195401 1.2851064251974853 9.323518824913403 1 0.3323440245360004 1.6654196493917854 37.49523690536329 0.3432867343861268 1.3169764482619837" biasprm="0.8478503622195401 1.2851064251974853 9.323518824913403 1 0.3323440245360004 1.6654196493917854 37.49523690536329 0.3432867343861268 1.3169764482619837" />
    <general name="tergopleural_promotor_b" tendon="tergopleural_promotor_b" ctrlrange="0.0001 1" lengthrange="0.3402104509279079 0.368018643220053" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="1.1568210426024967 1.2673256188045454 119.29540077940408 1 0.4 1.7432429360802275 18.014433408187145 0.48943635665830154 1.2569101649066179" biasprm="1.1568210426024967 1.2673256188045454 119.29540077940408 1 0.4 1.7432429360802275 18.014433408187145 0.48943635665830154 1.2569101649066179" />
    <general name="pleural_remotor_and_abductor" tendon="pleural_remotor_and_abductor" ctrlrange="0.0001 1" lengthrange="0.22098348076421462 0.3017496866005299" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.9439584517094392 1.398916204018356 47.67166687059171 1 0.7041493654061932 1.8534164290528574 43.54656390303854 0.33655439042973556 1.2927071752471186" biasprm="0.9439584517094392 1.398916204018356 47.67166687059171 1 0.7041493654061932 1.8534164290528574 43.54656390303854 0.33655439042973556 1.2927071752471186" />
    <general name="pleural_promotor" tendon="pleural_promotor" ctrlrange="0.0001 1" lengthrange="0.10040982062673164 0.1408360655247926" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.697809230403459 1.0765428307720786 39.32341038876282 1 0.10724099718051495 1.2639393689488327 33.58588223704393 0.3943384505683564 1.3073924012448974" biasprm="0.697809230403459 1.0765428307720786 39.32341038876282 1 0.10724099718051495 1.2639393689488327 33.58588223704393 0.3943384505683564 1.3073924012448974" />
    <general name="sternal_anterior_rotator" tendon="sternal_anterior_rotator" ctrlrange="0.0001 1" lengthrange="0.1251327689926576 0.20518246575333923" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.27204198233048726 1.1673150750587582 42.41531322254327 1 0.7174710161771596 2.4213752140987053 49.523849251185155 3.5423500848767873 1.3452883038198025" biasprm="0.27204198233048726 1.1673150750587582 42.41531322254327 1 0.7174710161771596 2.4213752140987053 49.523849251185155 3.5423500848767873 1.3452883038198025" />
    <general name="sternal_posterior_rotator" tendon="sternal_posterior_rotator" ctrlrange="0.0001 1" lengthrange="0.06307403478128235 0.1358433710600816" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.6519447700792285 1.1355651281381867 87.32528146841977 1 0.650317567842027 2.0990899450375093 21.287719338886493 4.13060748992908 1.3564370848486076" biasprm="0.6519447700792285 1.1355651281381867 87.32528146841977 1 0.650317567842027 2.0990899450375093 21.287719338886493 4.13060748992908 1.3564370848486076" />
    <general name="sternal_adductor" tendon="sternal_adductor" ctrlrange="0.0001 1" lengthrange="0.08906156240815585 0.24689862257648976" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.5857701836025276 1.2268053102815866 3.3332857244965046 1 0.6712685951050433 2.445000091951483 2.7448656524923507 0.9254700794931817 1.3943311281338688" biasprm="0.5857701836025276 1.2268053102815866 3.3332857244965046 1 0.6712685951050433 2.445000091951483 2.7448656524923507 0.9254700794931817 1.3943311281338688" />
    <general name="trochanter_flexor_b" tendon="trochanter_flexor_b" ctrlrange="0.0001 1" lengthrange="0.2803876236753653 0.3213029304153318" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.7900338225187034 1.0435463813535637 154.32976403448893 1 0.2353978767564894 1.3580272202393195 4.328393703655697 0.7713632561127955 1.358968583685575" biasprm="0.7900338225187034 1.0435463813535637 154.32976403448893 1 0.2353978767564894 1.3580272202393195 4.328393703655697 0.7713632561127955 1.358968583685575" />
    <general name="sterno_tergo_trochanter_extensor_a" tendon="sterno_tergo_trochanter_extensor_a" ctrlrange="0.0001 1" lengthrange="0.2919688913301381 0.33798060069924196" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="1.1011958067974672 1.319807456670219 205.28367963073245 1 0.4 1.8452946874860185 26.355023764949642 0.2382789915481603 1.2443217989608588" biasprm="1.1011958067974672 1.319807456670219 205.28367963073245 1 0.4 1.8452946874860185 26.355023764949642 0.2382789915481603 1.2443217989608588" />
    <general name="sterno_tergo_trochanter_extensor_b" tendon="sterno_tergo_trochanter_extensor_b" ctrlrange="0.0001 1" lengthrange="0.24154112373789574 0.3222641385152795" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.6652888266695356 0.9935283784383672 56.05492089979875 1 0.12310968736451795 1.8 11.572441425710236 0.7 1.3246119251124233" biasprm="0.6652888266695356 0.9935283784383672 56.05492089979875 1 0.12310968736451795 1.8 11.572441425710236 0.7 1.3246119251124233" />
    <general name="accessory_trochanter_flexor" tendon="accessory_trochanter_flexor" ctrlrange="0.0001 1" lengthrange="0.19961961351545082 0.25735417706169644" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.9444603902175627 1.2237872980836002 31.561578613615534 1 -0.9999999999999999 1.2351613903067309 16.535431562345437 0.7909959992139425 1.244851479609863" biasprm="0.9444603902175627 1.2237872980836002 31.561578613615534 1 -0.9999999999999999 1.2351613903067309 16.535431562345437 0.7909959992139425 1.244851479609863" />
    <general name="trochanter_extensor" tendon="trochanter_extensor" ctrlrange="0.0001 1" lengthrange="0.09203190256919752 0.12682059533612414" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="0.6911835519788307 0.9542501172063697 78.42808460266052 1 0.1123265453086734 1.8 56.229943072457715 0.7 1.22426057991246" biasprm="0.6911835519788307 0.9542501172063697 78.42808460266052 1 0.1123265453086734 1.8 56.229943072457715 0.7 1.22426057991246" />
    <general name="trochanter_flexor_a" tendon="trochanter_flexor_a" ctrlrange="0.0001 1" lengthrange="0.3333581694364567 0.4147242815898667" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="1.1358935044563376 1.3947738711466453 67.70730586761782 1 0.4 1.8777716550644157 74.44133744968754 0.3322741774740715 1.1910507630287999" biasprm="1.1358935044563376 1.3947738711466453 67.70730586761782 1 0.4 1.8777716550644157 74.44133744968754 0.3322741774740715 1.1910507630287999" />
    <general name="tibia_flexor" tendon="tibia_flexor" ctrlrange="0.0001 1" lengthrange="0.45812764402227457 0.4993560139118747" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="1.073233974811577 1.19004863748813 125.78009964161025 1 0.4 1.7319487686251231 19.015599410390568 0.23862794883399557 1.236669831713005" biasprm="1.073233974811577 1.19004863748813 125.78009964161025 1 0.4 1.7319487686251231 19.015599410390568 0.23862794883399557 1.236669831713005" />
    <general name="tibia_extensor" tendon="tibia_extensor" ctrlrange="0.0001 1" lengthrange="0.5190522075935294 0.5832020765393262" dyntype="muscle" gaintype="muscle" biastype="muscle" dynprm="0.0001 0.0004" gainprm="1.1500729063449762 1.324235096799004 209.58428559518578 1 0.4 1.8381777448681833 16.34833988655152 0.2848575731330926 1.260820233692059" biasprm="1.1500729063449762 1.324235096799004 209.58428559518578 1 0.4 1.8381777448681833 16.34833988655152 0.2848575731330926 1.260820233692059" />
  </actuator>
  <keyframe>
    <key name="default" qpos="0.1745 0.4357 0.2614 -0.4081 -2.388 0.1702 1.862" />
  </keyframe>
</mujoco>
